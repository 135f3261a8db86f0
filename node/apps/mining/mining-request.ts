import { compositionLimits } from '../../../agents/apps/mining/formats/composition.ts'
import { type MiningRequest, miningLimits } from '../../../agents/apps/mining/formats/mining.ts'
import { literalOf } from '../../../agents/formats/literal.ts'
import { encodeAsTree } from '../../../agents/formats/state-codec.ts'
import { AreError } from '../../errors.ts'
import { KiB } from '../../limits.ts'
import { exampleOf } from '../packages/search-question.ts'
import { composerLimits } from './composer/limits.ts'

/** The rest of a `Request Service` is earlier programs, and examples that answers add. */
const requestBytes = miningLimits.contentBytes / 4

/** Reads a request as people type it. Throws an error that names the part that is wrong. */
export function miningRequestOf(typed: string, typedExamples: string[] = []): MiningRequest {
  const text = typed.replace(/\r\n?/g, '\n').trim()
  if (!/[\p{L}\p{N}]/u.test(text))
    throw invalid('Say in words what the function is to do, such as "parse yaml, then flatten it".')
  if (text.length > compositionLimits.requestChars)
    throw invalid(`The request is over ${compositionLimits.requestChars} characters. Shorten it.`)
  if (typedExamples.length > miningLimits.examples)
    throw invalid(`A request takes at most ${miningLimits.examples} examples.`)
  const examples = typedExamples.map(exampleOf)
  if (encodeAsTree(examples).length > requestBytes)
    throw invalid(`The examples are over ${requestBytes / KiB} KiB together. Use smaller values.`)

  const seen = new Map<string, { at: number; result: string }>()
  for (const [at, example] of examples.entries()) {
    if (example.args.length === 0)
      throw invalid(`Example ${at + 1} has no arguments. Put them before the =>.`)
    if (example.args.length > composerLimits.inputs)
      throw invalid(
        `Example ${at + 1} has over ${composerLimits.inputs} arguments. Put a list in [brackets].`,
      )
    const counts = [examples[0]?.args.length, example.args.length]
    if (counts[0] !== counts[1]) {
      throw invalid(
        `Examples 1 and ${at + 1} have ${counts.join(' and ')} arguments. Give each the same number; a list goes in [brackets].`,
      )
    }
    const args = literalOf(example.args)
    const result = literalOf(example.result, { sorted: true })
    const twin = seen.get(args) ?? { at, result }
    if (twin.result !== result)
      throw invalid(
        `Examples ${twin.at + 1} and ${at + 1} have the same arguments and different results. Correct one.`,
      )
    seen.set(args, twin)
  }
  return { text, examples }
}

function invalid(message: string): AreError {
  return new AreError('invalid', message)
}
