// The globals that mean something else in a journey's body or in a step.

export interface Context {
  log?(line: string): void
  /** Base64. */
  randomBytes?(count: number): string
  now?(): number
  random?(): number
  /** For a `setTimeout` with a real delay. */
  sleep(ms: number): Promise<unknown>
  /** Where the latest promises were made that nothing has settled. */
  readonly unsettled: Set<Error>
}

/** A promise that counts who waits for it. `lose` takes back the wait of a race that is over. */
export const lose = Symbol('lose')

/** Not the global, which may come to track each promise's origin. */
export const NativePromise = Promise

const keptOrigins = 16
/** The host's clock, which `Date.now` may come to hide. */
export const realNow = Date.now
let isInstalled = false

/** Undefined in a turn of a class. */
export let context: Context | undefined

export function enter(next: Context | undefined): void {
  context = next
}

/** Not done for classes, which should not pay for it. */
export function installContextGlobals(): void {
  if (isInstalled) return
  isInstalled = true
  installClock()
  const { random } = Math
  Math.random = (): number => context?.random?.() ?? random()
  installPromise()
}

function installClock(): void {
  const now = (): number => context?.now?.() ?? realNow()
  const Recorded = new Proxy(Date, {
    apply: Real => new Real(now()).toString(),
    construct: (Real, args, made) => Reflect.construct(Real, args.length ? args : [now()], made),
  })
  Date.now = now
  Date.prototype.constructor = Recorded
  const { performance: real } = globalThis as { performance?: { now(): number } }
  const performance = { timeOrigin: 0, now: (): number => context?.now?.() ?? real?.now() ?? now() }
  Object.assign(globalThis, { Date: Recorded, performance })
}

type Executor = ConstructorParameters<PromiseConstructor>[0]

/** The engine cannot say at which `await` code waits, so the line that made the promise stands in. */
function installPromise(): void {
  const Native = NativePromise
  function Tracked(executor: Executor): Promise<unknown> {
    const made = (new.target as unknown) === Tracked ? Native : new.target
    return Reflect.construct(Native, [made === Native ? tracked(executor) : executor], made)
  }
  Tracked.prototype = Native.prototype
  for (const name of Reflect.ownKeys(Native)) {
    const method = name !== 'prototype' && Reflect.get(Native, name)
    if (typeof name !== 'string' || typeof method !== 'function') continue
    Reflect.set(Tracked, name, function (this: unknown, ...args: unknown[]) {
      const maker = this === Tracked ? Native : this
      if (name === 'withResolvers' && maker === Native) return withResolvers()
      if (name === 'race' || name === 'any') return race(method, maker, args[0])
      return Reflect.apply(method, maker, args)
    })
  }
  function withResolvers(): object {
    const parts = {}
    const promise = new Native(
      tracked((resolve, reject) => Object.assign(parts, { resolve, reject })),
    )
    return { promise, ...parts }
  }
  Object.defineProperty(Tracked, 'name', { value: 'Promise' })
  Object.defineProperty(
    Tracked,
    Symbol.species,
    Reflect.getOwnPropertyDescriptor(Native, Symbol.species) ?? {},
  )
  Object.assign(globalThis, { Promise: Tracked })
}

export function leaveUnsettled({ unsettled }: Context, origin: Error): void {
  if (unsettled.size >= keptOrigins) unsettled.delete(unsettled.values().next().value as Error)
  unsettled.add(origin)
}

function tracked(executor: Executor): Executor {
  if (!context || typeof executor !== 'function') return executor
  const { unsettled } = context
  const origin = new Error()
  leaveUnsettled(context, origin)
  const settling =
    (settle: (value: never) => void) =>
    (value: unknown): void => {
      unsettled.delete(origin)
      settle(value as never)
    }
  return (resolve, reject) => executor(settling(resolve), settling(reject))
}

function race(
  method: (all: unknown[]) => Promise<unknown>,
  maker: unknown,
  given: unknown,
): unknown {
  const runners = [...(given as Iterable<unknown>)]
  const winner = Reflect.apply(method, maker, [runners]) as Promise<unknown>
  const losable = runners.filter(runner => lose in Object(runner)) as { [lose](): void }[]
  if (losable.length === 0) return winner
  return winner.finally(() => {
    for (const runner of losable) runner[lose]()
  })
}

/** For code that waits with nothing left that could wake it. */
export function stuckError({ unsettled }: Context, who: string, remedy: string): Error {
  const error = new Error(`${who} awaits a promise that nothing can settle. ${remedy}`)
  return Object.assign(error, { stack: [...unsettled].at(-1)?.stack ?? '' })
}
