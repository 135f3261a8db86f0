// What the owner is told in place of an agent or a command that is no longer there to hear it.
import { toJson } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { childIn } from './child-ends.ts'
import type { Posted } from './letter.ts'

/** For a `failure` that was meant for `agent`. Undefined if nothing has gone wrong. */
export function unheardFailure(agent: string, failure: Partial<Posted>): string | undefined {
  if (failure.performative !== 'failure') return undefined
  const { reason, message, code } = fieldsOf(failure.content)
  const child = childIn(failure.inReplyTo)
  if (child === undefined) return `A message of ${agent} failed: ${textOf(reason, failure.content)}`
  return code === 'killed'
    ? undefined
    : `${child} failed, and its parent ${agent} has ended: ${textOf(message, failure.content)}`
}

/** Another peer wrote the content, so it may be anything. */
function fieldsOf(content: Encoded | undefined): Record<string, unknown> {
  try {
    return Object(toJson(content ?? 'null'))
  } catch {
    return {}
  }
}

function textOf(field: unknown, content: Encoded | undefined): string {
  return typeof field === 'string' ? field : String(content)
}
