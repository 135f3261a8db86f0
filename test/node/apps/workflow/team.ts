// People at simulated peers, with the real workflow agents and real files.

import assert from 'node:assert/strict'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import * as agents from '../../../../agents/apps/workflow/built-in/index.ts'
import { workflow as app } from '../../../../node/apps/workflow/app.ts'
import type { Workflow } from '../../../../node/apps/workflow/workflow.ts'
import { network, type Peer, type Stage } from '../../../simulation/scene.ts'
import { openOn } from '../simulated.ts'

const { operations } = app

export const example = (name: string) =>
  readFileSync(new URL(`../../../../examples/workflow/${name}.tacl`, import.meta.url), 'utf8')

export const file = (name: string, text: string | Buffer, deliverable?: string) => ({
  name,
  deliverable,
  base64: Buffer.from(text).toString('base64'),
})

export class Person {
  workflow!: Workflow
  readonly home

  constructor(
    readonly world: Stage,
    readonly peer: Peer,
    folder: string,
  ) {
    this.home = join(folder, peer.name)
    const open = () => {
      this.workflow = openOn(peer.core, app, this.home).workflow
      const { weigh } = peer.core.services.get('workflow')!
      const { run } = weigh as any
      const { alerts } = this.workflow
      const send = alerts.send.bind(alerts)
      // A real program runs, which takes real time.
      alerts.send = alert => world.hold(send(alert))
      // It may import the compiler, which takes real time.
      weigh.run = (...args) => world.hold(run(...args))
    }
    open()
    world.on('booted', machine => machine === peer && open())
    const load = () => ({ code: world.codeFor(agents), resources: [] })
    peer.buildIn(app.agents!.map(it => ({ ...it, load })))
  }

  get key() {
    return this.peer.member.key
  }

  async call(name: keyof typeof operations, input = {}): Promise<any> {
    const operation = operations[name] as any
    const context = { host: this.workflow.host, workflow: this.workflow, signal: neverAborted }
    return this.world.awaiting(
      Promise.resolve(operation.run(operation.input.parse(input), context)),
    )
  }

  /** Defines a process, gives out its roles and starts it. Returns the instance. */
  async start(source: string, roles: Record<string, string[]>, options = {}): Promise<string> {
    const [{ process }] = (await this.call('workflow-define', { source })).definitions
    for (const [role, people] of Object.entries(roles))
      await this.call('workflow-assign', { role, people })
    const { instance } = await this.call('workflow-start', { process, ...options })
    await this.settle()
    return instance
  }

  async items(): Promise<any[]> {
    return (await this.call('agenda')).items
  }

  /** The names of the tasks that this person can work on. */
  async ready(): Promise<string[]> {
    return (await this.items()).filter(item => item.status === 'ready').map(item => item.task)
  }

  status(instance: string) {
    return this.call('workflow-status', { instance })
  }

  /** Answers by the item's id, as the console does, and lets the news spread. */
  async answer(verdict: 'done' | 'approve' | 'reject', task: string, input = {}) {
    const item = (await this.items()).find(item => item.task === task)?.item
    assert.ok(item, `${task} is not on the agenda of ${this.peer.name}`)
    const receipt = await this.call(`agenda-${verdict}`, { item, ...input })
    await this.settle()
    return receipt
  }

  async read(instance: string, deliverable: string, version?: number): Promise<string> {
    const { base64 } = await this.call('workflow-file', { instance, deliverable, version })
    return Buffer.from(base64, 'base64').toString()
  }

  leave() {
    this.peer.crash()
  }

  async comeBack() {
    this.peer.start()
    await this.settle()
  }

  settle() {
    return this.world.run(45_000)
  }
}

const neverAborted = new AbortController().signal

/** For the present suite. After each test, no peer may have warned unexpectedly, and no turn have failed. */
export function useTeams(expected?: RegExp) {
  let folder: string
  let failures: string[]
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'are-workflow-'))
    failures = []
  })
  afterEach(() => {
    rmSync(folder, { recursive: true, force: true })
    assert.deepEqual(
      failures.filter(failure => !expected?.test(failure)),
      [],
    )
  })
  return async <Name extends string>(...names: Name[]) => {
    const { world } = await network(...names)
    standStillForFiles(world)
    world.on('warned', (_, message) => failures.push(message))
    world.on('turnEnds', (machine, { input }, outcome) => {
      if (!outcome.ok && machine.isUp) failures.push(`${input.name}: ${outcome.error.message}`)
    })
    const people = names.map(name => [name, new Person(world, world.machine(name) as Peer, folder)])
    return { world, ...(Object.fromEntries(people) as Record<Name, Person>) }
  }
}

function standStillForFiles(world: Stage) {
  const advance = world.timeline.advance.bind(world.timeline)
  const isBusy = () => process.getActiveResourcesInfo().some(kind => /^FSReq|CloseReq/.test(kind))
  world.timeline.advance = limit => (isBusy() ? () => world.hold(setImmediate()) : advance(limit))
}
