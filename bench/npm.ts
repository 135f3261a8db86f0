// A peer beside a warm Verdaccio, both with the packages of a Vite, React and TypeScript project.
import { once } from 'node:events'
import { Agent, get, type IncomingMessage } from 'node:http'
import { finished } from 'node:stream/promises'
import { packumentPathOf, tarballPathOf } from '../node/apps/packages/upstream/tarball-path.ts'
import { MiB, minute, second } from '../node/limits.ts'
import { shopFor, stockShop } from '../test/node/apps/packages/shop/shop.ts'
import type { Bench } from './part.ts'
import { cpuMsOf, memoryBytesOf } from './process-usage.ts'
import { elapsedMs, inTurns } from './timing.ts'
import { startVerdaccio } from './verdaccio.ts'

interface Registry {
  url: string
  ready: { pid: number }
}

const clients = 50
const loadMs = 1.5 * second
const loadRuns = 3
const names = { peer: 'a peer', rival: 'Verdaccio' }
const sides = ['peer', 'rival'] as const
/** As npm and pnpm ask. */
const headers = {
  accept: 'application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*',
  'accept-encoding': 'gzip,deflate',
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const [stocked, peer] = await lab.network('stocked', 'serving')
  await stockShop(stocked)
  const packages = await stocked.client.call('list', {})
  const requests = {
    Packuments: [...new Set(packages.map(({ name }) => packumentPathOf(name)))],
    Tarballs: packages.map(tarballPathOf),
  }
  const rival = await startVerdaccio(lab, await stocked.client.call('npm-config', {}))
  const registries = { peer: { url: `${peer.ready.api}/npm/`, ready: peer.ready }, rival }
  const both = <T>(
    run: (registry: Registry) => Promise<T>,
    runs?: number,
  ): Promise<Record<'peer' | 'rival', T[]>> =>
    inTurns({ peer: () => run(registries.peer), rival: () => run(registries.rival) }, runs)

  async function installSeconds({ url }: Registry): Promise<number> {
    const project = shopFor(lab, 'npm')
    project.write('.npmrc', `registry=${url}`)
    const ms = await elapsedMs(() => project.npm('ci', '--no-audit', '--no-fund'))
    if (!project.installed('vite')) throw new Error(`${url} did not serve Vite.`)
    project.forget()
    return ms / second
  }

  try {
    for (const { url } of Object.values(registries)) {
      for (const path of Object.values(requests).flat())
        await (await fetch(url + path)).arrayBuffer()
    }
    // A peer indexes the functions of what it gets, and a search waits for that to end.
    await peer.client.call('search', { words: 'render', timeoutMs: 5 * minute })

    for (const [kind, paths] of Object.entries(requests)) {
      const loads = await both(registry => load(registry, paths), loadRuns)
      const [ours, theirs] = sides.map(side => {
        report.figure(
          `${kind} from ${names[side]}: CPU for each`,
          'ms',
          loads[side].map(it => it.cpuMs),
        )
        return report.figure(
          `${kind} from ${names[side]}`,
          'a second',
          loads[side].map(it => it.rate),
        )
      }) as [number, number]
      report.target(`${kind} for ${clients} clients`, ours / theirs, '× Verdaccio', { atLeast: 2 })
    }

    const seconds = await both(installSeconds)
    const [ours, theirs] = sides.map(side =>
      report.figure(
        `npm ci of ${packages.length} packages, from ${names[side]}`,
        's',
        seconds[side],
      ),
    ) as [number, number]
    report.target('npm ci of a Vite project', ours / theirs, '× Verdaccio', { atMost: 1 })

    for (const side of sides) {
      for (const [when, kind] of [
        ['afterwards', 'VmRSS'],
        ['at its peak', 'VmHWM'],
      ] as const)
        report.figure(`Memory of ${names[side]} ${when}`, 'MiB', [
          memoryBytesOf(registries[side], kind) / MiB,
        ])
    }
  } finally {
    await rival.stop()
  }
}

/** The clients take the paths in turn, each over a connection that it keeps. */
async function load(registry: Registry, paths: string[]): Promise<{ rate: number; cpuMs: number }> {
  const agent = new Agent({ keepAlive: true })
  const [cpuMsBefore, endAt] = [cpuMsOf(registry), performance.now() + loadMs]
  let requests = 0
  async function client(): Promise<void> {
    while (performance.now() < endAt) {
      const url = registry.url + paths[requests++ % paths.length]
      const [response] = (await once(get(url, { agent, headers }), 'response')) as [IncomingMessage]
      if (response.statusCode !== 200) throw new Error(`${url} gave ${response.statusCode}.`)
      await finished(response.resume())
    }
  }
  const ms = await elapsedMs(() => Promise.all(Array.from({ length: clients }, client)))
  agent.destroy()
  return { rate: (requests * second) / ms, cpuMs: (cpuMsOf(registry) - cpuMsBefore) / requests }
}
