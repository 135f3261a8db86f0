import { KiB, MiB, second } from '../../limits.ts'
import type { TurnLimits } from './thread-messages.ts'

/** Ends a turn from the host's side: a limit was passed, or the guest's output is malformed. */
export class Breach extends Error {
  /** The guest's frames, where it is known what it was doing. */
  guestStack = ''

  constructor(
    override readonly name: 'LimitError' | 'SandboxError',
    message: string,
  ) {
    super(message)
  }
}

const splitTheWork = 'Split the work over several turns with this.after.'
const dropFinished = 'Send or emit what is finished, and drop it.'
const sendInParts = 'Send it in parts, or leave large data where it is.'

/** For each limit: what happened, and what to do about it. */
const explanations = {
  computeMs: ['computed for too long', `Look for an endless loop. ${splitTheWork}`],
  durationMs: ['waited too long for host services', splitTheWork],
  memoryBytes: ['ran out of memory', 'Work on less data at a time.'],
  stackBytes: ['overflowed the stack', 'Look for endless recursion, or use a loop.'],
  stateBytes: ['left too much in this.state', dropFinished],
  loadedStateBytes: ['left more values in this.state than a later turn could load', dropFinished],
  valueBytes: ['made a message, result or other value that is too large', sendInParts],
  argsBytes: ['gave this.spawn arguments that are too large', 'Send the child a message instead.'],
  effects: ['made too many messages, timers, children and emitted values', splitTheWork],
  effectsBytes: ['sent and emitted too much in all', splitTheWork],
  receivers: ['addressed one message to too many receivers', 'Send it to fewer at a time.'],
  serviceCalls: ['called host services too often', splitTheWork],
  serviceArgsBytes: ['passed too much data to host services', splitTheWork],
} satisfies Partial<Record<keyof TurnLimits, [string, string]>>

export type FatalLimit = keyof typeof explanations

export function limitBreach(limit: FatalLimit, limits: TurnLimits): Breach {
  const [happened, advice] = explanations[limit]
  const amount = quantity(limit, limits[limit])
  return new Breach(
    'LimitError',
    `The turn ${happened}: the limit ${limit} is ${amount}. ${advice}`,
  )
}

export function malformed(problem: string): Breach {
  return new Breach('SandboxError', `The turn's output was refused: ${problem}.`)
}

function quantity(limit: FatalLimit, amount: number): string {
  if (limit.endsWith('Ms')) return `${amount / second} s`
  if (!limit.endsWith('Bytes')) return String(amount)
  return amount >= MiB ? `${amount / MiB} MiB` : `${amount / KiB} KiB`
}
