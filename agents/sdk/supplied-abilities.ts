// How an application adds to `Host` and `Trip`, of which the runtime knows nothing.
import type { Host } from './journey.ts'

export type HostCall = (service: string, method: string, args: unknown[]) => Promise<unknown>

/** Each gives members of a step's `host`. */
export const suppliedAbilities: ((call: HostCall) => object)[] = []

/**
 * Methods of `trip`, each of which is a step at the present peer with its arguments as input. They
 * must be safe to repeat, since one that a restart cuts off is run again.
 */
export const suppliedSteps = new Map<string, (host: Host, args: never) => unknown>()
