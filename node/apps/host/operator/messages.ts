// What a service's thread and the peer say to each other.
import type { Level } from '../../../../agents/formats/message.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'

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

export type ToService =
  | { kind: 'call'; id: number; method: string; args: unknown[]; agent: string; level: Level }
  /** Answered with `cancelled`, which shows that the thread is not stuck. */
  | { kind: 'cancel'; id: number }

export type FromService =
  | { kind: 'loaded'; description: Description }
  | { kind: 'unfit'; reason: string }
  | { kind: 'result'; id: number; result: Encoded }
  | { kind: 'failure'; id: number; reason: string; stack?: string | undefined }
  | { kind: 'cancelled' }
