import assert from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { turnLimits } from '../../node/limits.ts'
import { eventually } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

/** Is nearly always in the middle of a turn. */
const thinker = agentSource(`
  start() {
    this.think()
  }
  think() {
    for (const until = Date.now() + 500; Date.now() < until; );
    for (let step = 0; step < 100_000; step++);
    this.after(0, 'think')
  }
  onMessage(message) {
    this.reply(message, { performative: 'inform' })
  }`)

describe('a peer that stands still for longer than a turn may compute', () => {
  const lab = useLab()

  it('runs the interrupted turn again, and does not blame the agent', async () => {
    const [a] = await lab.network('a')
    const agent = await a.launch(lab.file('thinker.ts', thinker))
    const inspect = () => a.client.call('inspect', { agent })
    await eventually('a first turn', async () => (await inspect()).turns > 0)

    process.kill(a.ready.pid, 'SIGSTOP')
    await setTimeout(turnLimits.computeMs + 500)
    process.kill(a.ready.pid, 'SIGCONT')

    const { turns } = await inspect()
    await eventually('further turns', async () => (await inspect()).turns > turns + 1)
    assert.deepEqual((await inspect()).setAside, [])
  })
})
