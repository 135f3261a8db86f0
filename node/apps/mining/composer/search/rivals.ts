// Finds inputs on which other programs that give the examples differ from the chosen one.
import type { Rival, SettlingInput } from '../../../../../agents/apps/mining/formats/composition.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { argumentsOf, literalOf } from '../../../../../agents/formats/literal.ts'
import { encodeAsTree } from '../../../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../../../agents/formats/turn.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import { expressionOf } from '../code/module-source.ts'
import { composerLimits } from '../limits.ts'
import { type Call, callsIn, type Derivation, derivationsIn, programOf } from './derivation.ts'
import { runProbes, spell } from './prober.ts'
import { resultsIn } from './values.ts'
import { variantsOf } from './variants.ts'

/** For each variant: an encoded list of one result, unless the program fails on it. */
type Column = (Encoded | undefined)[]

const mostCompared = 10
const shownChars = 400

/** `settlingInput` is one on which the chosen program does what no example shows, if there is any. */
export async function compareOnVariants(
  chosen: Call,
  others: Call[],
  { examples, maxChars }: { examples: Example[]; maxChars: number },
  access: Access,
): Promise<{ rivals: Rival[]; settlingInput: SettlingInput | undefined }> {
  const variants = variantsOf(examples)
  const inputs = examples[0]?.args.length ?? 0
  const columns = new Map<Call, Promise<Column>>()

  function columnOf(origin: Call | number): Promise<Column> {
    if (typeof origin === 'number')
      return Promise.resolve(variants.map(it => encodeAsTree([it[origin]])))
    const column = columns.get(origin) ?? replay(origin)
    columns.set(origin, column)
    return column
  }

  async function replay(call: Call): Promise<Column> {
    const module = call.tool.module ?? derivationsIn(call).find(({ home }) => home)?.home
    const { expression, given } = spell(call, module)
    const before = await Promise.all(given.map(({ origin }) => columnOf(origin)))
    const moduleProbes = variants.map((_, at) => {
      const operands = before.map(column => column[at] ?? '')
      return {
        module,
        probe: { expression, operands, ticks: composerLimits.ticks.likely, group: '' },
      }
    })
    const observations = await runProbes(moduleProbes, maxChars, access)
    return observations.map(seen => (typeof seen === 'object' ? seen.results : undefined))
  }

  const own = (await columnOf(chosen)).map(shown)
  const isOwnIdea = (call: Call): boolean => !isPadded(call, chosen)
  const compared = [
    ...others.filter(isOwnIdea).slice(0, mostCompared / 2),
    ...withOneStepSwapped(chosen).filter(isOwnIdea),
  ]
  const rivals = new Map<string, Rival>()
  for (const call of compared.slice(0, mostCompared)) {
    const theirs = (await columnOf(call)).map(shown)
    const at = theirs.findIndex((result, place) => result && own[place] && result !== own[place])
    if (at < 0) continue
    const args = argumentsOf(variants[at] as unknown[])
    const difference = { args, chosen: own[at] as string, rival: theirs[at] as string }
    const key = JSON.stringify(difference)
    const program = programOf(call, inputs)
    if (!rivals.has(key)) {
      rivals.set(key, { program, expression: expressionOf(program, examples), difference })
    }
    if (rivals.size === composerLimits.rivals) break
  }
  const seen = examples.map(({ result }) => shown(encodeAsTree([result])))
  const runs = variants.flatMap((args, at) => {
    const gives = own[at]
    return gives === undefined ? [] : { args: argumentsOf(args), gives }
  })
  const settlingInput = runs.find(({ gives }) => !seen.includes(gives)) ?? runs[0]
  return { rivals: [...rivals.values()], settlingInput }
}

/** It is the chosen program with more steps, which nobody asked for. */
function isPadded(call: Call, chosen: Call): boolean {
  const [theirs, own] = [toolsIn(call), toolsIn(chosen)]
  return theirs.length > own.length && own.every(tool => theirs.includes(tool))
}

function toolsIn(call: Call): string[] {
  return callsIn(call).map(({ tool }) => tool.id)
}

/** The same program, with an earlier value had in another way. */
function withOneStepSwapped(call: Call): Call[] {
  return call.args.flatMap((argument, at) => {
    if (!('origin' in argument) || typeof argument.origin === 'number' || argument.home) return []
    const origins = [...argument.alternatives, ...withOneStepSwapped(argument.origin)]
    return origins.map(origin => {
      const swapped: Derivation = { ...argument, origin }
      return { ...call, args: call.args.with(at, swapped) }
    })
  })
}

/** Undefined for what no example could spell. */
function shown(encoded: Encoded | undefined): string | undefined {
  try {
    return literalOf(resultsIn(encoded ?? '')?.[0], { sorted: true, maxChars: shownChars })
  } catch {
    return undefined
  }
}
