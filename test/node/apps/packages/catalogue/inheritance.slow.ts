import assert from 'node:assert/strict'
import { Table } from '../../../../../node/platform/store/table.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import { OutsideRegistry } from '../outside-registry.ts'
import type { Team } from '../warehouse/team.ts'
import { useCatalogue } from './scene.ts'

describe('a home from before the catalogue', () => {
  const { teamOf, npm, withoutToken, holdersOf, findings } = useCatalogue(['a', 'b'])
  const outside = new OutsideRegistry()
  let team: Team
  const standings = (...names: string[]) =>
    names.map(name => team.peers.a.catalogue.standingOf(name))

  before(async () => {
    team = teamOf()
    await outside.start()
    for (const peer of 'ab') await team.at(peer, 'config', { key: 'upstream', value: outside.url })
    for (const name of ['fetched', 'mine', 'theirs']) outside.offer({ name, version: '9.0.0' })
    const { warehouse, host } = team.peers.b
    warehouse.useGate(async () => undefined)
    for (const name of ['tagged', 'reserved', 'mine', 'theirs', 'folder'])
      await team.add('b', { name })
    await team.add('b', { name: 'tagged', version: '2.0.0' })
    await team.add('b', { name: 'private', private: true })
    await (await npm('b')).install('fetched')
    await team.at('b', 'reserve', { name: 'reserved' })
    const setAt = Date.now() + 1
    new Table(host.store, 'package-tags').put('tagged', [
      { tag: 'latest', version: '1.0.0', setAt },
      { tag: 'next', version: '2.0.0', setAt },
    ])
    new Table(host.store, 'catalogue-step').delete('inherited')
    await team.down('b')
    await team.up('b')
    await team.peers.a.catalogue.caughtUp()
  })
  after(() => outside.stop())

  it("makes tagged, reserved and private names the team's, with their tags and copies", async () => {
    assert.deepEqual(standings('tagged', 'reserved', 'private'), ['team', 'team', 'team'])
    const { versions, 'dist-tags': tags } = await (await npm('a')).read('tagged')
    assert.deepEqual(tags, { latest: '1.0.0', next: '2.0.0' })
    await eventually('a copy', () => holdersOf(versions['2.0.0'].dist.integrity).length === 2)
  })

  it('keeps other added names for the token, and from the upstream, at every member', async () => {
    assert.deepEqual(standings('mine', 'theirs', 'fetched'), ['undecided', 'undecided', 'mirror'])
    assert.deepEqual(Object.keys((await (await npm('a')).read('mine')).versions), ['1.0.0'])
    await (await npm('a')).install('mine')
    assert.equal((await withoutToken('a').ask('mine')).status, 404)
    assert.ok(!outside.asked('mine'))
    assert.match(await findings('b'), /folder, mine, theirs\..*are claim/)
    assert.match(
      (await (await npm('a')).publish('theirs', '2.0.0')).error,
      /may be a public package/,
    )
  })

  it('lets their owner say which they are', async () => {
    await team.at('b', 'add', { paths: [team.folder('f', { name: 'folder', version: '1.1.0' })] })
    await team.at('b', 'claim', { names: ['mine'] })
    assert.deepEqual((await team.at('b', 'claim', { undecided: true, public: true })).names, [
      'theirs',
    ])
    const versionsOf = async (client, name) => Object.keys((await client.read(name)).versions)
    assert.deepEqual(await versionsOf(await npm('a'), 'folder'), ['1.0.0', '1.1.0'])
    assert.deepEqual(await versionsOf(await npm('a'), 'mine'), ['1.0.0'])
    assert.deepEqual(await versionsOf(withoutToken('a'), 'theirs'), ['1.0.0', '9.0.0'])
    assert.deepEqual(standings('folder', 'mine'), ['team', 'team'])
  })
})
