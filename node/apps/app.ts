// The one interface between a peer and its applications.

import { readFileSync } from 'node:fs'
import type { Hono, MiddlewareHandler } from 'hono'
import type { z } from 'zod'
import type { Operation } from '../doors/api/operation.ts'
import type { TunnelOpener } from '../doors/api/server.ts'
import type { Reading } from '../doors/metrics/reading.ts'
import type { ConfigSections } from '../home/config-format.ts'
import type { BuiltInAgent } from '../kernel/management/built-ins.ts'
import type { HostService } from '../kernel/turns/services.ts'
import type { PeerOptions } from '../peer-options.ts'
import { distFile } from '../platform/sandbox/dist-file.ts'
import type { Store } from '../platform/store/store.ts'
import type { AppHome, AppHost } from './app-host.ts'

/** The fields that applications add to `are status`. Each declares its own here by augmentation. */
// biome-ignore lint/suspicious/noEmptyInterface: it is augmented.
export interface AppStatus {}

/** Likewise, the subjects whose changes the console follows. */
// biome-ignore lint/suspicious/noEmptyInterface: it is augmented.
export interface AppSubjects {}

export interface AppFinding {
  level: 'ok' | 'warning' | 'problem'
  topic: string
  /** The cause, and what to do next. */
  message: string
}

/** Something that is off for everyone, and that this peer's user has allowed one owner. */
export interface AppGrant {
  ability: string
  owner: string
  /** The owner's present peers. */
  peers: string[]
  /** What it is limited to, such as an origin or a share. */
  scope?: string
}

/** What an application's routes get from the API's server. */
export interface ApiDoor {
  token: string
  /** Admits only the peer's user, and bounds the body. */
  guards: MiddlewareHandler[]
  serveTunnels(open: TunnelOpener): void
  /** Runs an operation as a request to `/v1/<name>` does. */
  perform(name: string, input: unknown, signal: AbortSignal): Promise<unknown>
}

/** An application at a running peer. */
export interface OpenApp<Parts = unknown> {
  /** What its operations work on, and what the applications that need it get. */
  parts: Parts
  /** By the name that agents give to `use`. */
  services?: Record<string, HostService>
  /** Runs once every application's services are registered, and may replace some. */
  extendServices?(services: Map<string, HostService>): void
  /** They come before the API's own, and make their own rules of access. */
  routes?(door: ApiDoor): Hono
  /** The peer has met its network, and agents run. */
  started?(): void
  /** Runs at the start too. */
  settingsChanged?(): void
  /** Settings that have no effect, for `are config` and `are doctor`. */
  warnings?(): string[] | Promise<string[]>
  /** For `are access`. */
  grants?(): AppGrant[]
  /** For `are doctor`. */
  findings?(): AppFinding[]
  status?(): Partial<AppStatus>
  metrics?(): Reading[]
  /** For each subject, a value that changes when the subject does. */
  revisions?(): Partial<Record<keyof AppSubjects, string | number>>
  /** Keeps the files that the store refers to from being deleted while a backup is written. */
  holdFiles?<T>(work: () => Promise<T>): Promise<T>
}

type PartsOf<Needs> = {
  [Name in keyof Needs]: Needs[Name] extends { open(...args: never): infer Open }
    ? Awaited<Open> extends OpenApp<infer Parts>
      ? Parts
      : never
    : never
}

export interface App<
  Parts = unknown,
  Operations = Record<string, Operation<never>>,
  Shape extends z.ZodRawShape = z.ZodRawShape,
  Needs = Record<string, object>,
  Prepared = unknown,
> {
  name: string
  /** Applications that come before it in the list. */
  needs?: Needs
  /** Each is served at `POST /v1/<name>`. */
  operations: Operations
  settings?: ConfigSections<Shape>
  agents?: BuiltInAgent[]
  /** Its folders in the home that a backup holds. They are linked, so a file must never change. */
  backedUp?: string[]
  /** Says, for each damaged file in a backup's copy of those folders, what it is and how to mend it. */
  checkFiles?(homeFolder: string, store: Store): AsyncIterable<string>
  /** For what can fail, such as taking a port: joining comes next, and uses up the token. */
  prepare?(options: PeerOptions, home: AppHome<z.output<z.ZodObject<Shape>>>): Promise<Prepared>
  /** Runs before the network connects, so that the first call or message finds it ready. */
  open(
    host: AppHost<z.output<z.ZodObject<Shape>>>,
    needs: PartsOf<Needs>,
    prepared: Prepared,
  ): OpenApp<Parts> | Promise<OpenApp<Parts>>
}

export function defineApp<
  Parts,
  Operations extends Record<string, Operation<NoInfer<Parts>>>,
  Shape extends z.ZodRawShape,
  Needs,
  Prepared,
>(
  app: App<Parts, Operations, Shape, Needs, Prepared>,
): App<Parts, Operations, Shape, Needs, Prepared> {
  return app
}

/** The classes that `agents/apps/<app>/built-in/index.ts` exports under these names. */
export function builtInAgents(
  app: string,
  begins: BuiltInAgent['begins'],
  names: string[],
): BuiltInAgent[] {
  const load: BuiltInAgent['load'] = () => ({
    code: readFileSync(distFile(`sandbox/${app}.js`)),
    resources: [],
  })
  return names.map(name => ({ name, begins, load }))
}
