// A child's end reaches its parent as mail, so it follows the child's last messages and finds a
// parent that moves. The parent waits as for an `ask`, and so takes only the first of several.
import type { ErrorRecord } from '../../../agents/formats/error-record.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Posted } from './letter.ts'
import type { Outcome } from './reports.ts'

const prefix = 'are-child-'

/** The id under which the parent waits. */
export const waitFor = (child: string): string => `${prefix}${child}`

export function childIn(waitId: string | undefined): string | undefined {
  return waitId?.startsWith(prefix) ? waitId.slice(prefix.length) : undefined
}

export function childEnd(
  parent: string,
  child: string,
  outcome: Outcome,
  error?: ErrorRecord,
): Posted {
  const about = { receivers: [parent], inReplyTo: waitFor(child) }
  if ('result' in outcome) return { ...about, performative: 'inform', content: outcome.result }
  const content = encode(error ?? { name: 'Error', message: outcome.error })
  return { ...about, performative: 'failure', content }
}

/** An end that no code of the agent has thrown. */
export function endingBy(
  code: 'killed' | 'expired' | 'lost' | 'idle' | 'unreachable',
  message: string,
): ErrorRecord {
  return { name: 'Error', message, code }
}
