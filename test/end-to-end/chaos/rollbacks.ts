// One peer's home is copied as it runs and later put back, while roamers pass through. Turns and mail
// may then repeat or go down with the disk, so less is promised than under kills and pauses.
import { cpSync, rmSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { connected, eventually, type Lab, type PeerProcess } from '../processes.ts'
import { puppetFile } from '../scene.ts'

export interface Roaming {
  name: string
  home: PeerProcess
}

const settlingMs = 180_000

/** Returns a line for each broken promise. */
export async function rollBack(
  lab: Lab,
  peers: PeerProcess[],
  roamers: Roaming[],
  { times, roll }: { times: number; roll(sides: number): number },
): Promise<string[]> {
  const [steady, victim] = [peers[0]!, peers.at(-1)!]
  const ledger = await steady.launch(puppetFile)
  const faults = []
  let written = 0
  // An answer shows that the letter was read, and not only confirmed.
  const write = () => victim.ask(ledger, { note: ++written })
  const copy = lab.path('copy')
  for (let time = 1; time <= times; time++) {
    const before = await findingAt(victim)
    victim.signal('SIGSTOP')
    await setTimeout(200)
    cpSync(victim.home, copy, { recursive: true })
    victim.signal('SIGCONT')
    await write()
    await setTimeout(roll(3000))
    await write()
    await victim.kill()
    rmSync(victim.home, { recursive: true })
    cpSync(copy, victim.home, { recursive: true })
    rmSync(copy, { recursive: true })
    await victim.up()
    await write()
    await connected(peers)
    if ((await findingAt(victim)) === before) faults.push(`rollback ${time} was not found out`)
  }
  const { notes } = await steady.ask(ledger, {})
  if (new Set(notes).size !== written) faults.push(`of ${written} letters, ${notes} arrived`)
  return [...faults, ...(await bringToRest(roamers, peers))]
}

async function findingAt(peer: PeerProcess): Promise<string | undefined> {
  const { findings } = await peer.client.call('doctor', {})
  return findings.find(({ topic }) => topic === 'rollback')?.message
}

/** Recovers those that went down with the disk. In the end each must rest at one peer. */
async function bringToRest(roamers: Roaming[], peers: PeerProcess[]): Promise<string[]> {
  const stop = async ({ name: agent, home }: Roaming) => {
    const found: any = await home.client.call('inspect', { agent }).catch(() => undefined)
    if (found?.data?.stopped) return
    await home.client.call('recover', { agent }).catch(() => {})
    const content = { allowed: {}, isLast: true }
    await home.client.call('send', { agent, content, timeoutMs: 2000 }).catch(() => {})
    return `${agent} has not come to rest`
  }
  let faults: string[] = []
  const look = async () => {
    await setTimeout(500)
    const restless = await Promise.all(roamers.map(stop))
    const held = await Promise.all(peers.map(peer => peer.residents()))
    faults = roamers.flatMap(({ name }, at) => {
      const copies = held.filter(names => names.includes(name)).length
      return restless[at] ?? (copies === 1 ? [] : `${name} has ${copies} copies`)
    })
    return faults.length === 0
  }
  await eventually('the roamers to rest', look, settlingMs).catch(() => {})
  return faults
}
