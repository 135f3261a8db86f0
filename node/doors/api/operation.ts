import type { z } from 'zod'

/** What an operation knows of the call that it serves. */
export interface Invocation<Progress = never> {
  /** Aborts when the caller has gone. */
  signal: AbortSignal
  progress(news: Progress): void
  /** The caller has yet to read earlier progress. */
  isBehind(): boolean
}

/** `Parts` is what it works on: the peer's parts, or those of its application. */
export interface Operation<
  Parts,
  Schema extends z.ZodType = z.ZodType,
  Output = unknown,
  Progress = never,
> {
  /** For the OpenAPI description. */
  summary: string
  input: Schema
  /** It still answers after the disk has failed. */
  needsNoDisk?: boolean
  /** It has only progress to give, for as long as the caller stays. */
  isEndless?: boolean
  /** Only the console needs it, so it is no promise: any release may change or remove it. */
  isForConsole?: boolean
  run(input: z.output<Schema>, context: Parts & Invocation<Progress>): Output | Promise<Output>
}

type Definer<Parts> = <Schema extends z.ZodType, Output, Progress = never>(
  definition: Operation<Parts, Schema, Output, Progress>,
) => Operation<Parts, Schema, Output, Progress>

/** Gives a function that types operations on these parts. */
export function operationOn<Parts>(): Definer<Parts> {
  return definition => definition
}
