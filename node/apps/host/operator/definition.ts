// `are-agents/service`: the types for a file that `are up --service` loads.
import type { Level } from '../../../../agents/formats/message.ts'

export interface Call {
  /** The full name of the calling agent. */
  agent: string
  /** Its level at this peer: its owner's, or that of the least trusted peer that it has been at. */
  level: Level
  /** Aborts when the time is up, or when a job's agent leaves. */
  signal: AbortSignal
  /** Only for a job. `id` is the same in each of its attempts, which count from 1, and no other job's. */
  job?: { id: string; attempt: number } | undefined
}

interface Terms {
  /** The lowest level that may call. The default is `member`. */
  level?: Level
  /** Credits for each call. The default is 0. */
  price?: number
}

/** The arguments come from someone else's code, so they are unknown until they are checked. */
type Run<Result> = (args: unknown[], call: Call) => Result | Promise<Result>

/** A bare function is a read. A job's result goes to the report method that the agent names first. */
type Method<Result> =
  | Run<Result>
  | (Terms & { kind?: 'read'; timeoutMs?: number; run: Run<Result> })
  | (Terms & { kind: 'job'; timeoutMs?: number; run: Run<unknown> })

/** The file's default export. `Api` is the interface that agents' authors add to `Services`. */
export interface OperatorService<Api = Record<string, () => unknown>> extends Terms {
  /** What agents give to `this.use`. */
  name: string
  methods: {
    [Name in keyof Api]: Api[Name] extends (...args: never) => infer Result
      ? Method<Awaited<Result>>
      : never
  }
}
