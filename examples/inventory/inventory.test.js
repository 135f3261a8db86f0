// node --test inventory.test.js
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startNetwork } from 'are-agents/testing'

const inventory = new URL('inventory.ts', import.meta.url)
const minute = 60_000
const hour = 60 * minute
const day = 24 * hour

/** It is noon in Berlin, and the first run is 14.5 hours off. */
async function nightly() {
  const now = '2030-06-01T12:00:00+02:00'
  const network = await startNetwork(['db', 'desk', 'web'], { now })
  for (const peer of Object.values(network.peers)) peer.stub('warehouse', { count: () => 10 })
  const { desk } = network.peers
  await desk.schedule(inventory, { cron: '30 2 * * *', tz: 'Europe/Berlin', group: 'inventory' })
  return { network, ...network.peers, reports: () => desk.group('inventory').events() }
}

test('comes back for a machine that was restarting', async () => {
  const { network, web, reports } = await nightly()
  await web.crash()
  await network.advance(14 * hour + 40 * minute)
  assert.deepEqual(await reports(), [])
  await web.restart()
  await network.advance(10 * minute)

  const [{ machines, missed }] = await reports()
  assert.deepEqual([Object.keys(machines), missed], [['db', 'desk', 'web'], {}])
})

test('reports on every machine once in a day', async () => {
  const { network, db, reports } = await nightly()
  db.stub('warehouse', { count: () => 42 })
  db.stub('files', { shares: () => ['backups'] })
  await network.advance(day)

  assert.deepEqual(await reports(), [
    {
      startedAt: '2030-06-02T00:30:00.000Z',
      machines: {
        db: { packages: 42, shares: ['backups'] },
        desk: { packages: 10, shares: [] },
        web: { packages: 10, shares: [] },
      },
      missed: {},
    },
  ])
})

test('says why a machine was missed, and has it again the next night', async () => {
  const { network, db, web, reports } = await nightly()
  db.stub('warehouse', { count: () => Promise.reject(new Error('The disk is gone.')) })
  await network.cut('web')
  await network.advance(day)
  await network.heal()
  await network.advance(day)

  const [first, second] = await reports()
  assert.equal(first.missed.db, 'The disk is gone.')
  assert.deepEqual(Object.keys(first.missed), ['db', web.name])
  assert.deepEqual(Object.keys(second.missed), ['db'])
})
