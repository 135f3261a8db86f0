import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { day } from '../../node/limits.ts'
import { connected, eventually, onLoopback } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

const ticker = agentSource(`
  start() { this.go('b', 'tick') }
  tick() {
    this.emit(Date.now())
    this.after(300, 'tick')
  }
  onMessage({ content }) { this.go(content, 'stay') }
  stay() {}`)

const sleeper = agentSource(`
  start() { this.go('b', 'lieDown') }
  lieDown() { this.after(3_600_000, 'wake') }
  wake() { this.finish('woke') }`)

describe('a member whose system clock is set by libfaketime', () => {
  const lab = useLab()

  it('ends no agent, and neither fires nor stalls a timer', async () => {
    const offset = lab.file('faketime', '+0')
    const [a] = await lab.network('a')
    // As when the date is set, the monotonic clock is left alone. The loader expands $LIB.
    const b = lab.peer('b', [
      'env',
      'LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1',
      'FAKETIME_DONT_FAKE_MONOTONIC=1',
      'FAKETIME_CACHE_DURATION=1',
      `FAKETIME_TIMESTAMP_FILE=${offset}`,
    ])
    const { token } = await a.client.call('invite', {})
    await b.up('--name', 'b', '--join', token, ...onLoopback)
    await connected([a, b])
    const ticking = await a.launch(lab.file('ticker.ts', ticker))
    const { agent: sleeping } = await a.json(
      'run',
      lab.file('sleeper.ts', sleeper),
      '--expires',
      '7200',
    )
    await a.finds(sleeping, 'b')
    const ticksAt = async (days: number) => {
      const before = (await a.emitted(ticking)).length
      await eventually(`ticks that are ${days} days off`, async () => {
        const dates = (await a.emitted(ticking)).slice(before)
        return dates.filter(date => Math.round((date - Date.now()) / day) === days).length >= 3
      })
    }
    const setDate = (days: number) => writeFileSync(offset, `${days < 0 ? '' : '+'}${days}d`)

    for (const days of [365, 0, -365, 0]) {
      setDate(days)
      await ticksAt(days)
    }
    await b.kill()
    setDate(365)
    await setTimeout(1000)
    await b.up()
    await ticksAt(365)
    await a.client.call('move', { agent: sleeping, peer: 'a' })
    await a.client.call('send', { agent: ticking, content: 'a' })
    await ticksAt(0)

    const { timers, expiresAt } = await a.client.call('inspect', { agent: sleeping })
    const minutesUntil = (time: string) => (Date.parse(time) - Date.now()) / 60_000
    assert.ok(Math.abs(minutesUntil(timers[0].dueAt) - 55) <= 5, timers[0].dueAt)
    assert.ok(Math.abs(minutesUntil(expiresAt!) - 115) <= 5, expiresAt)
    assert.ok((await a.client.call('checkpoints', { agent: sleeping })).length > 0)
  })
})
