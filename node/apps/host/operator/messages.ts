// What a service's thread and the peer say to each other.

import type { Level } from '../../../../agents/formats/message.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import type { Call } from './definition.ts'

export interface MethodTerms {
  kind: 'read' | 'job'
  level: Level
  price: number
  timeoutMs: number
}

export interface Description {
  name: string
  methods: Record<string, MethodTerms>
}

export interface Invocation {
  /** Tells the call apart from the thread's others. */
  id: number
  method: string
  args: unknown[]
  agent: string
  level: Level
  job: Call['job']
}

export interface Serving {
  /** A `cancel` is answered too, which shows that the thread is not stuck. */
  request: 'describe' | Invocation | { cancel: number }
  result: Description | Encoded | undefined
}
