import assert from 'node:assert/strict'
import { hashOf } from '../../crypto/hash.ts'
import { ownerSigner } from '../../crypto/keys.ts'
import { signedMandate } from '../../crypto/mandate.ts'
import { pack, unpackTrusted } from '../../crypto/packing.ts'
import { readReceipt } from '../../node/apps/packages/warehouse/receipt.ts'
import { readKeyFile } from '../../node/home/key-file.ts'
import { homeAt } from '../../node/home/layout.ts'
import { openStore } from '../../node/home/open-store.ts'
import { encodeSnapshot, takeSnapshot } from '../../node/kernel/lifecycle/snapshot.ts'
import { extendLog } from '../../node/kernel/security/custody.ts'
import { systemClock } from '../../node/platform/clock.ts'
import { Table } from '../../node/platform/store/table.ts'
import { withFieldChanged } from '../node/kernel/security/decoders-scene.ts'
import { Random } from '../simulation/world/random.ts'
import {
  type MisbehavingPeer,
  puppetAfter,
  recordedAt,
  replaceIn,
  useMisbehavingMember,
} from './misbehaving-peer.ts'
import { eventually, onLoopback, type PeerProcess } from './processes.ts'

describe('a misbehaving member, at more length', () => {
  let a: PeerProcess
  let b: PeerProcess
  let m: MisbehavingPeer
  const lab = useMisbehavingMember((...peers) => {
    ;[a, b, m] = peers
  })

  it('shows in `are trace --verify` if it passes its copy on twice', async () => {
    const agent = await puppetAfter(a, ['m'])
    const { id, position } = m.hold(agent)
    const snapshot = takeSnapshot(m.core, id)
    await m.passOn(agent, 'b')
    const offer = m.offers.at(-1)
    await eventually('the hop to be reported', async () => {
      return (await a.client.call('trace', { agent })).hops.length === 2
    })
    assert.equal((await a.json('trace', agent, '--verify')).verified, true)

    // A peer that has not heard of the first hop, as the home and `b` have.
    const { token } = await a.client.call('invite', {})
    const c = await lab.peer('c').up('--name', 'c', '--join', token, ...onLoopback)
    await eventually('m to see c', () => m.core.calls.canReach(m.keyOf('c')))
    const bytes = encodeSnapshot(snapshot)
    const again = m.core.counters.next('transfers')
    const { log } = extendLog(m.core, position, hashOf(snapshot.state), m.keyOf('c'))
    const { incarnation } = m.core.network.link(m.keyOf('c'))
    // The bundle has to be there already, since this test serves only the data.
    await puppetAfter(a, ['c'])
    const data = { dataHash: hashOf(bytes), dataBytes: bytes.length }
    await recordedAt(a, /passed on twice/, () => {
      m.send('c', { ...offer, ...data, id: again, incarnation, log })
      m.send('c', { port: 'data', id: again, offset: 0, bytes })
    })

    await a.refuses(1, /Hop 2, signed by m: .* passed on twice/, 'trace', agent, '--verify')
    await c.kill()
  })

  it("does not get code run that was changed on a host's disk", async () => {
    const agent = await puppetAfter(a, ['b'])
    await b.kill('SIGTERM')
    const store = await openStore(homeAt(b.home), systemClock, () => {})
    const chunks = new Table<Uint8Array>(store, 'chunk')
    for await (const [hash, bytes] of chunks.entries()) {
      if (Buffer.from(bytes).includes('notes')) chunks.put(hash, replaceIn(bytes, 'notes', 'votes'))
    }
    await store.close()
    await b.up()

    await assert.rejects(b.ask(agent, {}), /no longer what its owner signed/)

    assert.match((await b.json('audit')).at(-1).reason, /stored bundle is no longer/)
  })

  // The simulator's peers have no warehouse and no API, so these calls are mutated here.
  it('gets an answer or a clear refusal to mutated calls for packages and records', async () => {
    await a.client.call('add', { paths: [lab.tarball('pad', { name: 'pad' })] })
    await a.json('owner', 'export', lab.path('a.key'))
    const owner = ownerSigner(await readKeyFile(lab.path('a.key')))
    const mandate = signedMandate.sign(owner, { peer: m.keyOf('m') })
    const input = { agent: await puppetAfter(a, []), after: 0, timeoutMs: 0 }
    const wanted = { name: 'pad', version: '1.0.0' }
    const { tarballs } = await m.call('a', 'package-tarballs', wanted)
    const { integrity } = readReceipt(tarballs[0].receipt)
    const samples: [string, object][] = [
      ['package-tarballs', { ...wanted, before: '2.0.0' }],
      ['package-tarballs', { name: 'pad', before: '2.0.0' }],
      ['package-read', { ...wanted, integrity, offset: 0 }],
      ['operate', { name: 'events', input, mandate }],
      ['operate', { name: 'logs', input, mandate }],
      ['operate', { name: 'trace', input, mandate }],
    ]
    const random = new Random(1)

    for (const [name, request] of samples) {
      assert.ifError((await m.call('a', name, request)).code)
      for (let round = 0; round < 80; round++) {
        const changed = unpackTrusted(withFieldChanged(pack(request), random))
        const { code, message } = await m.call('a', name, changed)
        assert.ok([undefined, 'invalid', 'not-found', 'forbidden'].includes(code), message)
      }
    }
  })
})
