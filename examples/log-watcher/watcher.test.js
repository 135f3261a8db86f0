// node --test watcher.test.js
import assert from 'node:assert/strict'
import { appendFileSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { startNetwork } from 'are-agents/testing'

const watcher = new URL('watcher.ts', import.meta.url)
const hour = 3_600_000
// Each poll is a real turn, so the time that a day takes depends on this.
const args = { everyMs: hour }

/** Shares a new folder as `logs`, and returns the path of its log. */
function logAt(t, peer) {
  const folder = mkdtempSync(join(tmpdir(), 'watcher-'))
  t.after(() => rmSync(folder, { recursive: true }))
  peer.share('logs', folder)
  return join(folder, 'app.log')
}

test('says once that a log is missing, and reads all of it when it appears', async t => {
  const network = await startNetwork(['web'])
  const { web } = network.peers
  const log = logAt(t, web)
  const agent = await web.run(watcher, { args: { contains: 'ERROR' } })
  await network.advance(20_000)
  appendFileSync(log, 'fine\nERROR one\n')
  await network.advance(5000)

  assert.deepEqual(await web.events(agent), [
    { peer: 'web', problem: 'There is no file or folder "app.log" in the share logs at web.' },
    { peer: 'web', text: 'ERROR one' },
  ])
})

test('gives each line of a day once, across a rotation and a crash', async t => {
  const network = await startNetwork(['web'])
  const { web } = network.peers
  const log = logAt(t, web)
  appendFileSync(log, 'from before the watch\n')
  const agent = await web.run(watcher, { args })

  const written = []
  for (let hours = 0; hours < 24; hours++) {
    if (hours === 6) await web.crash()
    if (hours === 8) renameSync(log, `${log}.1`)
    if (hours === 10) await web.restart()
    written.push({ peer: 'web', text: `it is ${hours} o'clock` })
    appendFileSync(log, `it is ${hours} o'clock\n`)
    await network.advance(hour)
  }

  assert.deepEqual(await web.events(agent), written)
})

test('reaches a machine that was off when the watch began', async t => {
  const network = await startNetwork(['db', 'web'])
  const { db, web } = network.peers
  appendFileSync(logAt(t, db), 'slow query\n')
  appendFileSync(logAt(t, web), 'GET /\n')
  await db.crash()
  const watchers = web.group('watchers')
  await watchers.run(watcher, { args: { ...args, from: 'start' } })
  await network.advance(hour)
  await db.restart()

  assert.deepEqual(await watchers.events(), [
    { peer: 'web', text: 'GET /' },
    { peer: 'db', text: 'slow query' },
  ])
})
