import assert from 'node:assert/strict'
import { readFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pack } from '../../../crypto/packing.ts'
import { storeFormat } from '../../../node/home/open-store.ts'
import { openLevelDisk } from '../../../node/platform/store/level-disk.ts'
import { occupyPort } from '../../end-to-end/ports.ts'
import { onLoopback, type PeerProcess } from '../../end-to-end/processes.ts'
import { useLab } from '../../end-to-end/scene.ts'

describe("a peer's home", () => {
  const lab = useLab()
  let a: PeerProcess
  before(async () => {
    ;[a] = await lab.network('a')
  })

  it('lets only its user read the keys, the token and the store', () => {
    const modeOf = (name: string) => statSync(join(a.home, name)).mode & 0o777
    assert.deepEqual(['peer.key', 'owner.key', 'api.json'].map(modeOf), [0o600, 0o600, 0o600])
    assert.deepEqual(['.', 'store'].map(modeOf), [0o700, 0o700])
  })

  it('remembers the name, the key and both ports', async () => {
    const before = a.ready
    await a.kill()
    await a.up()
    assert.deepEqual(a.ready, { ...before, pid: a.ready.pid })
  })

  it('takes a free port when one that it had picked itself is now busy', async () => {
    const { api, addresses } = a.ready
    await a.kill()
    const { free } = await occupyPort(Number(new URL(api).port))
    await a.up().finally(free)
    assert.notEqual(a.ready.api, api)
    assert.deepEqual(a.ready.addresses, addresses)
  })

  it('is refused as a backup when cut short, and is never restored over', async () => {
    const file = lab.path('whole.backup')
    await a.client.call('backup', { file })
    await a.refuses(1, /already holds a peer/, 'restore', file)
    const cut = lab.file('cut.backup', readFileSync(file).subarray(0, -200))
    const fresh = lab.peer('fresh')
    await fresh.refuses(1, /is not a whole backup/, 'restore', cut)
    assert.deepEqual(await fresh.json('restore', file), { home: fresh.home })
  })

  it("takes an owner's key after a join that failed, but not once it has come up", async () => {
    const key = lab.path('me.key')
    await a.refuses(1, /cannot be written/, 'owner', 'export', lab.path('nowhere/me.key'))
    await a.json('owner', 'export', key)
    const late = lab.peer('late')
    await late.refuses(1, /not a token/, 'up', ...onLoopback, '--join', 'mistyped')
    await late.json('owner', 'import', key)
    assert.deepEqual(readFileSync(join(late.home, 'owner.key')), readFileSync(key))

    await a.json('down')
    await a.refuses(1, /has its owner already/, 'owner', 'import', key)
  })

  it('does not take another name', async () => {
    await a.kill()
    await a.refuses(1, /belongs to the peer a/, 'up', '--name', 'b')
  })

  it('makes no new key in place of one that is missing', async () => {
    await a.kill()
    const key = join(a.home, 'peer.key')
    renameSync(key, lab.path('peer.key'))
    await a.refuses(1, /peer\.key is missing/, 'up')
    renameSync(lab.path('peer.key'), key)
  })

  it('is refused by name when a newer release has written its store', async () => {
    await a.kill()
    const disk = await openLevelDisk(join(a.home, 'store'))
    await disk.write(new Map([['format/store', pack(storeFormat + 1)]]))
    await disk.close()
    await a.refuses(1, new RegExp(`has format ${storeFormat + 1}.*Upgrade ARE`), 'up')
  })
})
