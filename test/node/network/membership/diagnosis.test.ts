import assert from 'node:assert/strict'
import { minute } from '../../../../node/limits.ts'
import { type TestPeer, until, useScene } from './scene.ts'

async function findingsOf(peer: TestPeer): Promise<string> {
  const findings = await peer.mesh.diagnose()
  return findings.map(it => `${it.level} ${it.topic} ${it.peer ?? '-'}: ${it.message}`).join('\n')
}

const finds = (peer: TestPeer, pattern: RegExp) =>
  until(`the doctor finds ${pattern}`, async () => pattern.test(await findingsOf(peer)))

describe('the doctor', () => {
  const { peer, network } = useScene()

  it('finds no problem in a healthy network, but warns of listening on loopback only', async () => {
    const { a } = await network('a', 'b')
    assert.deepEqual(
      (await a.mesh.diagnose()).map(({ level, topic }) => `${level} ${topic}`),
      ['warning listening', 'ok membership', 'ok multicast', 'ok connection'],
    )
  })

  it('names a member whose clock or release differs', async () => {
    const { a } = await network('a')
    const b = peer('b')
    b.clockOffsetMs = -10 * minute
    await b.start({ join: await a.token(), version: '1.1.0' })
    const findings = await findingsOf(a)
    assert.match(findings, /warning clock b: The clock of b is \d+ s behind/)
    assert.match(findings, /warning version b: b runs ARE 1.1.0, and this peer 1.0.0/)
  })

  it('tells a member that is not running from one whose address another peer took', async () => {
    const { a, b } = await network('a', 'b')
    await b.stop()
    await finds(a, /problem connection b: .*nothing listens at .*`are up`/)
    await peer('z').start({ listen: b.listen })
    await finds(a, /problem connection b: .*another peer answers at/)
  })

  it('says when a member has left for another network', async () => {
    const { a, b } = await network('a', 'b')
    await b.stop()
    await peer('b').start({ seed: b.seed, listen: b.listen })
    await finds(a, /problem membership b: .*another network/)
  })
})
