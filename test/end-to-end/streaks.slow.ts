import assert from 'node:assert/strict'
import { join } from 'node:path'
import fc from 'fast-check'
import type { PeerProcess } from './processes.ts'
import { useLab } from './scene.ts'

const failing = ['throw', 'reject', 'overgrow']
const quietly = (count: number) => Array(count).fill('read')

describe('a backlog of mail', () => {
  const lab = useLab()
  let host: PeerProcess
  before(async () => {
    ;[host] = await lab.network('host')
  })

  async function assertReadOneByOne(deeds: string[]) {
    const caller = await host.launch(join(import.meta.dirname, 'agents/tally.ts'), { args: deeds })
    const tally = await host.result(caller)
    const numbersOf = (test: (deed: string) => boolean) =>
      [...deeds, 'finish'].flatMap((deed, at) => (test(deed) ? [at + 1] : []))

    assert.deepEqual(
      await host.result(tally),
      numbersOf(deed => !failing.includes(deed)),
    )
    assert.deepEqual(
      await host.emitted(tally),
      numbersOf(deed => deed === 'emit' || failing.includes(deed)).map(number =>
        deeds[number - 1] === 'emit' ? number : -number,
      ),
    )
    const { items } = await host.client.call('logs', { agent: tally })
    assert.deepEqual(
      items.filter(line => line.level === 'info').map(line => Number(line.text)),
      numbersOf(deed => deed === 'log'),
    )
  }

  it('gives what one turn after another would, whatever each turn does', async () => {
    const deed = fc.constantFrom('emit', 'log', 'call', 'wait', 'throw', 'reject')
    const stretch = fc.tuple(fc.nat(40), deed).map(([count, last]) => [...quietly(count), last])
    await fc.assert(
      fc.asyncProperty(fc.array(stretch, { minLength: 4, maxLength: 10 }), stretches =>
        assertReadOneByOne(stretches.flat()),
      ),
      { seed: 7, numRuns: 6, endOnFailure: true },
    )
  })

  it('blames a breach of a limit on the message that caused it', () =>
    assertReadOneByOne([...quietly(45), 'overgrow', ...quietly(45)]))

  it('is read whole when it is longer than the inbox', () => assertReadOneByOne(quietly(2500)))
})
