import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { hashOf } from '../../../../../crypto/hash.ts'
import { inspect } from '../../../../../node/apps/packages/warehouse/inspect.ts'
import { signReceipt } from '../../../../../node/apps/packages/warehouse/receipt.ts'
import { Table } from '../../../../../node/platform/store/table.ts'
import { useCatalogue } from '../catalogue/scene.ts'
import { integrityOf, lockfileOf, OutsideRegistry, tarballOf } from '../outside-registry.ts'
import type { Team } from '../warehouse/team.ts'

describe('the repacks of an earlier release', () => {
  const { teamOf, npm } = useCatalogue(['a'])
  const outside = new OutsideRegistry()
  const tool = { name: 'tool', directories: { bin: 'bin' } }
  const repacks = [tarballOf(tool, { 'bin/tool': 'built' }), tarballOf({ name: 'ours' })]
  let team: Team

  before(async () => {
    team = teamOf()
    await outside.start()
    await team.at('a', 'config', { key: 'upstream', value: outside.url })
    const { warehouse, host } = team.peers.a
    for (const repack of repacks) {
      const file = team.file('repack.tgz', repack)
      const contents = await inspect(file)
      const { name, version, filesHash } = contents.info
      const receipt = signReceipt(host.signer, {
        ...{ name, version, filesHash, manifestHash: hashOf(contents.manifest) },
        ...{
          integrity: integrityOf(repack),
          sizeBytes: repack.length,
          original: false,
          addedAt: 1,
        },
      })
      await warehouse.adopt(file, { contents, receipt, addedBy: 'a' }, { added: true })
    }
    new Table(host.store, 'catalogue-step').delete('inherited')
    await team.down('a')
    await team.up('a')
  })
  after(() => outside.stop())

  const releaseOf = async (name: string) => (await (await npm('a')).read(name)).versions['1.0.0']

  it('are served as before, with what their receipts do not say', async () => {
    const { bin, dist } = await releaseOf('tool')
    assert.deepEqual(
      [bin, dist.integrity, dist.shasum],
      [
        { tool: 'bin/tool' },
        integrityOf(repacks[0]!),
        createHash('sha1').update(repacks[0]!).digest('hex'),
      ],
    )
  })

  it('give way to the original, stay, and have their names settled, when the project is added again', async () => {
    const entry = outside.offer(tool, { 'bin/tool': 'original' })
    team.folder('shop/node_modules/tool', tool, { 'bin/tool': 'built' })
    team.folder('shop/node_modules/ours', { name: 'ours' })
    team.file('shop/package-lock.json', lockfileOf({ tool: entry }, {}))
    const env = { HOME: team.path('user'), npm_config_registry: outside.url }
    await team.at('a', 'add', { paths: [team.path('shop/node_modules')], env })
    await team.at('a', 'gc', { all: true })

    const { warehouse, catalogue } = team.peers.a
    assert.equal((await releaseOf('tool')).dist.integrity, entry.integrity)
    assert.ok(
      warehouse.tarball({ name: 'tool', version: '1.0.0', integrity: integrityOf(repacks[0]!) })
        ?.added,
    )
    assert.deepEqual(
      [catalogue.standingOf('tool'), catalogue.standingOf('ours')],
      ['mirror', 'undecided'],
    )
    assert.equal((await releaseOf('ours')).dist.integrity, integrityOf(repacks[1]!))
    assert.ok(!outside.asked('ours'))
  })
})
