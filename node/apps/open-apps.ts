import type { Hono } from 'hono'
import type { Reading } from '../doors/metrics/reading.ts'
import type { PeerOptions } from '../peer-options.ts'
import type { ApiDoor, App, AppFinding, AppStatus, OpenApp } from './app.ts'
import type { AppHome, AppHost } from './app-host.ts'

/** The applications of a running peer, for the doors that speak for all of them. */
export class OpenApps {
  private readonly opened = new Map<App, OpenApp>()
  private readonly prepared = new Map<App, unknown>()

  constructor(readonly list: readonly App[]) {}

  async prepare(options: PeerOptions, home: AppHome): Promise<void> {
    for (const app of this.list) this.prepared.set(app, await app.prepare?.(options, home as never))
  }

  async open(host: AppHost): Promise<void> {
    for (const app of this.list) {
      const needs = Object.entries(app.needs ?? {}).map(([name, needed]) => [
        name,
        this.partsOf(needed as App),
      ])
      const opening = app.open(host as never, Object.fromEntries(needs), this.prepared.get(app))
      this.opened.set(app, await opening)
    }
  }

  get all(): OpenApp[] {
    return [...this.opened.values()]
  }

  partsOf(app: App): unknown {
    const open = this.opened.get(app)
    if (!open) throw new Error(`The application ${app.name} is needed before it is open`)
    return open.parts
  }

  routes(door: ApiDoor): Hono[] {
    return this.all.flatMap(app => app.routes?.(door) ?? [])
  }

  status(): AppStatus {
    return Object.assign({}, ...this.all.map(app => app.status?.()))
  }

  revisions(): Record<string, string | number> {
    return Object.assign({}, ...this.all.map(app => app.revisions?.()))
  }

  metrics(): Reading[] {
    return this.all.flatMap(app => app.metrics?.() ?? [])
  }

  findings(): AppFinding[] {
    return this.all.flatMap(app => app.findings?.() ?? [])
  }

  async warnings(): Promise<string[]> {
    return (await Promise.all(this.all.map(app => app.warnings?.() ?? []))).flat()
  }

  /** Keeps every application's files from being deleted until the work is done. */
  holdFiles<T>(work: () => Promise<T>): Promise<T> {
    return this.all.reduce((inner, app) => () => app.holdFiles?.(inner) ?? inner(), work)()
  }
}
