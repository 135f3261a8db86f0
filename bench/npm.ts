// `npm install express` from a peer and from Verdaccio: the same versions, with npm's cache empty.
import { rmSync } from 'node:fs'
import { second } from '../node/limits.ts'
import { Project } from '../test/node/apps/packages/npm-project.ts'
import type { Bench } from './part.ts'
import { elapsedMs, inTurns } from './timing.ts'

const runs = 7
const target = ['npm install express', '× Verdaccio', { atMost: 1 }] as const

async function installSeconds(project: Project): Promise<number> {
  project.forget()
  rmSync(project.lockfile, { force: true })
  project.write('package.json', '{ "name": "shop" }')
  const install = (): Promise<unknown> =>
    project.npm('install', 'express', '--no-audit', '--no-fund')
  return (await elapsedMs(install)) / second
}

function versionsIn(project: Project): string[] {
  const { packages } = JSON.parse(project.read('package-lock.json'))
  return Object.keys(packages).map(path => `${path}@${packages[path].version}`)
}

export async function measure({ lab, report, verdaccio }: Bench): Promise<void> {
  const [measure, unit, bound] = target
  if (!verdaccio) {
    report.skip('this part', 'name a Verdaccio that serves express with --verdaccio.')
    report.target(measure, undefined, unit, bound)
    return
  }
  if (!verdaccio.startsWith('http://127.0.0.1:')) {
    throw new Error('Name a Verdaccio on loopback, such as http://127.0.0.1:4873.')
  }
  const fromRival = new Project(lab)
  fromRival.write('.npmrc', `registry=${verdaccio}`)
  // This warms Verdaccio, and brings the tarballs that the peer is given.
  await installSeconds(fromRival)
  const [peer] = await lab.network('a')
  await peer.client.call('add-lockfile', { file: fromRival.lockfile, npmCache: fromRival.cache })
  const fromPeer = await new Project(lab).use(peer)

  const seconds = await inTurns(
    { peer: () => installSeconds(fromPeer), rival: () => installSeconds(fromRival) },
    runs,
  )
  const versions = versionsIn(fromPeer)
  if (String(versions) !== String(versionsIn(fromRival))) {
    throw new Error('The two registries gave different versions.')
  }
  const ours = report.figure(`From a peer (${versions.length - 1} packages)`, 's', seconds.peer)
  report.target(measure, ours / report.figure('From Verdaccio', 's', seconds.rival), unit, bound)
}
