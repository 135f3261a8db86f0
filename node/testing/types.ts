import type { Services } from '../../agents/index.ts'
import type { RunOptions, ScheduleOptions } from '../index.ts'

export interface NetworkOptions {
  /** Where the clock starts. The default is 2030-01-01T00:00:00Z. */
  now?: Date | string | number
  /** A failed turn then only goes to the agent's log and `onError`, as on a real peer. */
  allowFailedTurns?: boolean
}

/**
 * Work takes no time here. Each call resolves once all that it led to has happened, and rejects if
 * a turn failed meanwhile. The clock moves only in `advance`, and while a call waits for an answer.
 */
export interface TestNetwork<Name extends string = string> {
  readonly peers: Record<Name, TestPeer>
  /** What `Date.now()` gives an agent. */
  now(): number
  /** Skips time, and runs all that comes due on the way. */
  advance(ms: number): Promise<void>
  /** Parts two peers, or one from all the others. As on a real network, they notice after 8 s. */
  cut(one: Name, other?: Name): Promise<void>
  /** Undoes the cuts between two peers, those of one peer, or all. */
  heal(one?: Name, other?: Name): Promise<void>
}

/** In simulated time. The default is an hour. */
export interface Patience {
  timeoutMs?: number
}

/** A method with a command's name does what that command does. Values come back as JSON values. */
export interface TestPeer {
  readonly name: string
  /** Launches the class or journey that the file exports, and returns the agent's name. */
  run(file: string | URL, options?: Omit<RunOptions, 'group'>): Promise<string>
  /** Gives an agent the file's code. A refusal rejects, and the old code runs on. */
  upgrade(
    agent: string,
    file: string | URL,
    options?: UpgradeOptions,
  ): Promise<{ agent: string; version: number }>
  /** Launches the class at the times of a cron expression, by default in UTC. Returns the schedule's name. */
  schedule(file: string | URL, options: ScheduleOptions): Promise<string>
  unschedule(name: string): Promise<void>
  /** The agents that a schedule has launched, the oldest first: the last 10 for each peer. */
  runsOf(schedule: string): Promise<string[]>
  /** What the commands do with `--group`. */
  group(name: string): TestGroup
  /** Skips time until the agent has finished, and returns its result. */
  result(agent: string, options?: Patience): Promise<unknown>
  /** Sends a message without waiting for an answer. */
  send(agent: string, content: unknown, options?: { performative?: string }): Promise<void>
  /** Sends a `request`, and skips time until the reply or the `failure` comes. */
  ask(
    agent: string,
    content: unknown,
    options?: Patience,
  ): Promise<{ performative: string; sender: string; content: unknown }>
  /** The emitted values that have reached this peer, which is the agent's home. */
  events(agent: string): Promise<unknown[]>
  /** Likewise, the lines of its log. */
  logs(agent: string): Promise<string[]>
  /** `at` is the name of the agent's present peer, and `data` its `this.state`. A journey has `waits`. */
  inspect(
    agent: string,
  ): Promise<{ at: string; data: unknown; waits?: { what: string; line?: string | undefined }[] }>
  kill(agent: string): Promise<void>
  /** As `are retry`. */
  retry(agent: string): Promise<void>
  /** Lets agents read a real folder, through the real `files` service. */
  share(name: string, folder: string | URL): void
  /** Gives a host service these methods at this peer, in place of any that it had by those names. */
  stub<Name extends keyof Services>(service: Name, methods: Stub<Name>): void
  /** Stands in, at this peer, for the step that a journey exports under this name. */
  stubStep(name: string, stub: StepStub, options?: StepStubOptions): void
  /** Cuts the peer's power. Its disk is kept. */
  crash(): Promise<void>
  /** Starts the peer from its disk, after a crash if it was running. */
  restart(): Promise<void>
}

/** It is called as each attempt begins. What it returns or throws is the step's. */
export type StepStub = (
  // biome-ignore lint/suspicious/noExplicitAny: the test knows its own journey's inputs.
  input: any,
  host: { name: string; stepId: string; attempt: number },
) => unknown

export interface StepStubOptions {
  /** In simulated time. */
  takesMs?: number
  /** It stands for a command or a write, so a crash in that time makes it `interrupted`. */
  changes?: boolean
}

/** Without `resources` an agent keeps those that it has. */
export type UpgradeOptions = Pick<RunOptions, 'resources'>

export type GroupRunOptions = Omit<RunOptions, 'at' | 'group'> & {
  at?: 'all' | 'all+guests' | string[]
}

/** A peer that is off catches up when it returns. */
export interface TestGroup {
  /** Returns an agent's name for each of the peers `at`, which by default are all. */
  run(file: string | URL, options?: GroupRunOptions): Promise<string[]>
  /** What its agents have emitted, in the order in which it came home. */
  events(): Promise<unknown[]>
  /** Rejects if an agent within reach refuses the code. */
  upgrade(file: string | URL, options?: UpgradeOptions): Promise<void>
  kill(): Promise<void>
}

/** A function answers at once. A job's result is reported after `takesMs` of simulated time. */
export type Stub<Name extends keyof Services> = {
  [Method in keyof Services[Name]]?: StubMethod<Services[Name][Method]>
}

type StubMethod<Method> = Method extends (...args: infer Args) => infer Result
  ? Result[] extends number[]
    ? Answer<Args, Result> | JobFor<Args>
    : Answer<Args, Result>
  : never

type Answer<Args extends unknown[], Result> = (...args: Args) => Result | Promise<Result>

type JobFor<Args> = Args extends [reportMethod: string, ...infer Rest]
  ? { job: Answer<Rest, unknown>; takesMs?: number }
  : never
