// What each kind of work costs the kernel, counted in the simulated world. No load changes these.
import { RootAgent } from '../agents/sdk/index.ts'
import { network } from '../test/simulation/scene.ts'
import Caller, { Callee } from './agents/caller.ts'
import Flood, { Sink } from './agents/flood.ts'
import Shuttle from './agents/shuttle.ts'

type Peer = Awaited<ReturnType<typeof network<'a'>>>['a']
type Counts = Record<
  'reads' | 'writes' | 'keys' | 'syncs' | 'frames' | 'signatures' | 'turns',
  number
>

class Brief extends RootAgent {
  start(): void {
    this.finish()
  }
}

/** Each does its work that many times. */
const works: Record<string, (home: Peer, times: number) => Promise<unknown>> = {
  hop: (home, hops) => home.resultOf(home.launch(Shuttle, { to: 'b', hops, stateBytes: 1024 })),
  message: (home, messages) =>
    home.resultOf(home.launch(Flood, { at: 'b', messages, emits: false }, { exports: { Sink } })),
  call: (home, count) =>
    home.resultOf(home.launch(Caller, { kind: 'calls', count }, { exports: { Callee } })),
  async launch(home, times) {
    for (let time = 0; time < times; time++) await home.resultOf(home.launch(Brief))
  },
}

function counting(object: object, method: string, count: () => void): void {
  const original = Reflect.get(object, method).bind(object)
  Reflect.set(object, method, (...args: unknown[]) => {
    count()
    return original(...args)
  })
}

async function countsOf(work: (home: Peer) => Promise<unknown>): Promise<Counts> {
  const { world, a, b } = await network('a', 'b')
  const counts = { reads: 0, writes: 0, keys: 0, syncs: 0, frames: 0, signatures: 0, turns: 0 }
  for (const { core } of [a, b]) {
    counting(core.store, 'get', () => counts.reads++)
    counting(core.store, 'set', () => counts.writes++)
    counting(core.signer, 'sign', () => counts.signatures++)
  }
  world.on('sent', () => counts.frames++)
  world.on('turnBegins', () => counts.turns++)
  world.on('synced', (_, changes) => {
    counts.syncs++
    counts.keys += changes.size
  })
  await work(a)
  return { ...counts }
}

export async function measure(): Promise<void> {
  const times = 100
  const rows: Record<string, Counts> = {}
  for (const [name, work] of Object.entries(works)) {
    // The difference leaves out what a run costs once.
    const once = await countsOf(home => work(home, times))
    const row = await countsOf(home => work(home, 2 * times))
    for (const kind of Object.keys(row) as (keyof Counts)[])
      row[kind] = Number(((row[kind] - once[kind]) / times).toFixed(1))
    rows[name] = row
  }
  console.table(rows)
}
