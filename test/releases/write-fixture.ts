// `npm run fixtures [CHECKOUT]` has a built checkout, by default this one, write its release's
// fixture. Once a release is out, its fixture is never written again.
import '../../node/platform/polyfill.ts'
import assert from 'node:assert/strict'
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import semver from 'semver'
import { openLevelDisk } from '../../node/platform/store/level-disk.ts'
import { release } from '../../node/release.ts'
import { connected, Lab, PeerProcess } from '../end-to-end/processes.ts'
import { Fixture, peerNames } from './fixture.ts'
import { publicNames } from './public-names.ts'
import { stories } from './stories/index.ts'
import { TappedPeers } from './tapped-peers.ts'

const checkout = resolve(process.argv[2] ?? '.')
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'))
const told = Object.entries(stories).filter(([, { since }]) => semver.gte(version, since))

const lab = new Lab()
const tapped = await TappedPeers.of(checkout)
const peers = peerNames.map(name => new PeerProcess(name, lab.path(name)))
const [a, b, c] = peers
try {
  for (const peer of peers) {
    peer.program = join(checkout, 'dist', 'are.js')
    const token = peer === a ? undefined : (await a.json('invite')).token
    await tapped.start(peer.name, peer.home, token)
  }
  await connected(peers)

  const stage = { lab, a, b, c, stall: tapped.stall.bind(tapped) }
  const notes: Record<string, unknown> = {}
  for (const [name, story] of told) {
    console.error(`${version} writes ${name}`)
    notes[name] = (await story.write(stage)) ?? null
  }
  await tapped.stop('c')
  await Promise.all([a.misses(c), b.misses(c)])
  for (const [name, story] of told) await story.whileCIsOff?.(stage, notes[name])
  for (const name of peerNames) await tapped.stop(name)

  for (const { home } of peers) await clean(home)
  const contents = { writtenAt: new Date().toISOString(), stories: notes }
  const fixture = new Fixture(version)
  fixture.write(contents, lab.folder)
  if (version === release) fixture.names = await publicNames()
} finally {
  for (const name of peerNames) await tapped.stop(name)
  await lab.close()
}

/** Takes out what no release reads, and makes sure that the rest tells nothing of this machine. */
async function clean(home: string): Promise<void> {
  for (const part of ['scratch', 'store/LOG', 'store/LOG.old'])
    rmSync(join(home, part), { recursive: true, force: true })
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) requireNoPath(readFileSync(join(entry.parentPath, entry.name)), entry.name)
  }
  // LevelDB's tables are compressed, and opening it would change them.
  const copy = lab.path('store-copy')
  cpSync(join(home, 'store'), copy, { recursive: true })
  const disk = await openLevelDisk(copy)
  for await (const [key, value] of disk.scan({ gte: '', lt: '\u{10ffff}' }))
    requireNoPath(Buffer.concat([Buffer.from(key), value]), `The record ${key}`)
  await disk.close()
  rmSync(copy, { recursive: true })
}

function requireNoPath(bytes: Buffer, what: string): void {
  for (const path of [lab.folder, `${checkout}/`, `${process.cwd()}/`])
    assert.ok(!bytes.includes(path), `${what} holds the path ${path}.`)
}
