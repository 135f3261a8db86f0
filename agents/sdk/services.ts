import type { ErrorDetails } from '../formats/error-record.ts'

/** What a job's report method receives, in a later turn. `id` is what the starting call returned. */
export type JobReport<Result> =
  { id: number; result: Result } | ({ id: number; error: string; name?: string } & ErrorDetails)

/** What starts a job returns. `Result` is what its report holds, and what a step gets. */
export type JobId<Result> = number & { readonly reports?: Result }

/**
 * The host services, by the name that `this.use` takes. Add an operator's own like this:
 *
 *     declare module 'are-agents/agent' {
 *       interface Services { sensor: { celsius(): number } }
 *     }
 */
// biome-ignore lint/suspicious/noEmptyInterface: each application's `sdk/index.ts` adds its own
export interface Services {}

/** A service as an agent sees it: every method returns a promise. */
export type Service<Name extends keyof Services> = {
  [Method in keyof Services[Name]]: Services[Name][Method] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never
}
