// What a step that goes on from a value has at hand.
import type { Repetition } from '../../../../../agents/apps/mining/formats/program.ts'
import type { SearchRequest } from '../request.ts'
import { type Mention, mentionsIn, separatorsIn } from '../words/constants.ts'
import type { Wording } from '../words/wording.ts'
import type { Derivation, Tally } from './derivation.ts'
import { type Shape, type Situation, shapeKeyOf, shapesFor, type Target } from './shapes.ts'
import { constantSide, inputSide } from './sides.ts'
import type { Tool } from './tools.ts'
import type { Value } from './values.ts'

/** Where a step begins: at one value, or at two that were made of different arguments. */
export interface Start extends Tally {
  main: Derivation
  partner?: Derivation
}

export type ShapesOf = (tool: Tool, isLikely: boolean) => Shape[]

/** What a repetition costs if the request has such a word, and if not. */
export const repetitions: Record<Repetition, [hint: RegExp, hinted: number, unhinted: number]> = {
  map: [/\b(?:each|every|all|list|array)\b/i, 0.3, 0.8],
  filter: [/\b(?:keep|only|filter|select|which|that|valid|matching|many|count)\b/i, 0.7, 3],
  keys: [/\b(?:keys?|propert(?:y|ies)|names?|headers?)\b/i, 0.8, 4],
  values: [/\b(?:values?|each|every)\b/i, 0.8, 3],
}

export class Situations {
  readonly mentions: Mention[]
  private readonly separators: Mention[]
  private readonly known = new Map<string, ShapesOf>()

  constructor(
    private readonly request: SearchRequest,
    wording: Wording,
    private readonly inputs: Derivation[],
  ) {
    this.mentions = mentionsIn(request.text, request.examples, wording)
    this.separators = separatorsIn(request.examples)
  }

  shapesAt(start: Start): ShapesOf {
    if (start.partner) return this.remembering(start)
    const { sorts, fields, inner } = start.main.value
    const key = JSON.stringify([start.covered, start.inputs, sorts, fields, inner])
    const shapesOf = this.known.get(key) ?? this.remembering(start)
    this.known.set(key, shapesOf)
    return shapesOf
  }

  private remembering(start: Start): ShapesOf {
    const byKey = new Map<string, Shape[]>()
    let situation: Situation | undefined
    return (tool, isLikely) => {
      situation ??= this.situationAt(start)
      const key = shapeKeyOf(tool, isLikely)
      const shapes = byKey.get(key) ?? shapesFor(tool, isLikely, situation)
      byKey.set(key, shapes)
      return shapes
    }
  }

  private situationAt({ main, partner: other, covered, inputs }: Start): Situation {
    const partner = other && inputSide(other, 0)
    const sides = [
      ...(partner ? [partner] : []),
      ...this.inputs
        .filter(input => (input.inputs & (other?.inputs ?? 0)) === 0)
        .map(input => inputSide(input, inputs)),
      ...this.mentions.map(mention => constantSide(mention, covered)),
    ]
    return {
      targets: this.targetsIn(main.value),
      sides: sides.sort((a, b) => a.cost - b.cost),
      separators: this.separators.map(mention => constantSide(mention, covered)),
      partner,
      covered,
    }
  }

  private targetsIn({ sorts, fields, inner }: Value): Target[] {
    const repeated = (over: Repetition, traits = inner): Target => {
      const [hint, hinted, unhinted] = repetitions[over]
      return { ...traits, over, cost: hint.test(this.request.text) ? hinted : unhinted }
    }
    const whole = { sorts, fields, over: undefined, cost: 0 }
    if (sorts[0] === 'list') return [whole, repeated('map'), repeated('filter')]
    if (sorts[0] !== 'record' || sorts.includes('object')) return [whole]
    return [whole, repeated('keys', { sorts: ['text'], fields: [] }), repeated('values')]
  }
}
