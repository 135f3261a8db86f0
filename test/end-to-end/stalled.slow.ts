import assert from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { turnLimits } from '../../node/limits.ts'
import { eventually } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

const thinker = agentSource(`
  start() {}
  onMessage({ content }) {
    for (const until = Date.now() + 700; Date.now() < until; );
    for (let step = 0; step < 100_000; step++);
    this.state.seen = [...(this.state.seen ?? []), content]
    if (content === 3) this.finish(this.state.seen)
  }`)

describe('a peer that stands still for longer than a turn may compute', () => {
  const lab = useLab()

  it('finishes the interrupted turn, and keeps the mail in order', async () => {
    const [a] = await lab.network('a')
    const agent = await a.launch(lab.file('thinker.ts', thinker))
    const inspect = () => a.client.call('inspect', { agent })
    await eventually('the first turn', async () => (await inspect()).turns > 0)
    for (const content of [1, 2, 3]) await a.client.call('send', { agent, content })

    process.kill(a.ready.pid, 'SIGSTOP')
    await setTimeout(turnLimits.computeMs + 2000)
    process.kill(a.ready.pid, 'SIGCONT')

    assert.deepEqual(await a.result(agent), [1, 2, 3])
  })
})
