import { detailsOf, type ErrorRecord } from '../formats/error-record.ts'
import { decodeInSandbox } from '../formats/state-codec.ts'
import type { TurnError, TurnEvent } from '../formats/turn.ts'
import type { AgentEvent, ChildEnd, TurnFailure } from '../sdk/hooks.ts'

/** The method that an event calls. A hook may be absent; a method that the agent named may not. */
export interface Handler {
  method: string
  isHook: boolean
  args: unknown[]
}

export function handlerOf(encoded: TurnEvent): Handler {
  const event = decodeEvent(encoded)
  switch (event.kind) {
    case 'start':
      return { method: 'start', isHook: true, args: [event.args] }
    case 'arrival':
      return { method: event.method, isHook: false, args: [] }
    case 'timer':
    case 'job':
    case 'child':
      return { method: event.method, isHook: false, args: [event.data] }
    case 'message':
      return { method: event.method ?? 'onMessage', isHook: !event.method, args: [event.message] }
    case 'moveFailed':
      return {
        method: 'onMoveFailed',
        isHook: true,
        args: [{ peer: event.peer, reason: event.reason }],
      }
    case 'error':
      return { method: 'onError', isHook: true, args: [{ error: event.error, event: event.event }] }
    case 'end':
      return { method: 'onEnd', isHook: true, args: [event.reason] }
  }
}

function decodeEvent(event: TurnEvent): AgentEvent {
  switch (event.kind) {
    case 'start':
      return { ...event, args: decodeInSandbox(event.args) }
    case 'timer':
    case 'job':
      return { ...event, data: decodeInSandbox(event.data) }
    case 'child':
      return { kind: 'child', method: event.method, data: childEndOf(event) }
    case 'message':
      return {
        ...event,
        message: { ...event.message, content: decodeInSandbox(event.message.content) },
      }
    case 'error':
      return { ...event, error: failureOf(event.error), event: decodeEvent(event.event) }
    case 'step':
    case 'again':
      throw new TypeError(`Only a journey has the event "${event.kind}".`)
    default:
      return event
  }
}

function childEndOf({ child, hasFailed, data }: TurnEvent & { kind: 'child' }): ChildEnd {
  if (!hasFailed) return { child, result: decodeInSandbox(data) }
  const record = decodeInSandbox(data) as ErrorRecord
  return { child, error: record.message, name: record.name, ...detailsOf(record) }
}

function failureOf(error: TurnError): TurnFailure['error'] {
  return { name: error.name, message: error.message, stack: error.stack, ...detailsOf(error) }
}
