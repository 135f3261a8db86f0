// What the terminal and the console say of a program that may be wrong, or that is not found yet.
import type { MiningNews, Solution } from '../../../agents/apps/mining/formats/mining.ts'

type Doubts = Pick<Solution, 'unmatched' | 'passedOver' | 'settlingInput'>

export function doubtTexts({ unmatched, passedOver = [], settlingInput }: Doubts): string[] {
  if (unmatched.length === 0) return []
  const remedy = settlingInput
    ? `For ${settlingInput.args} the program gives ${settlingInput.gives}. If that is wrong, add that input as an example.`
    : 'Add an example that needs it, to be sure.'
  return [
    `No step stands for ${quoted(unmatched)}. ${remedy}`,
    ...passedOver.map(
      ({ name, version, reason }) => `${name}@${version} may be for that. ${reason}`,
    ),
  ]
}

export function missingText({
  missing,
  closest,
}: Extract<MiningNews, { kind: 'missing' }>): string {
  const attempt = closest ? ` The closest attempt is ${closest}.` : ''
  return `So far no function was found for ${quoted(missing)}.${attempt} The search goes on.`
}

export function quoted(phrases: string[]): string {
  return phrases.map(words => `"${words}"`).join(' or ')
}
