import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { mailLimits, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

const { bytes } = mailLimits.reportsBeforeDroppingLogs

describe("an agent's log", () => {
  it('keeps an error that comes while a large report is on its way home', async () => {
    class Heavy extends RootAgent {
      start() {
        this.go('b', 'report')
      }

      report() {
        for (const letter of 'xy') this.emit(letter.repeat(bytes / 2))
        this.after(0, 'stumble')
      }

      stumble() {
        throw new Error('Stumbled')
      }
    }
    const { world, a } = await network('a', 'b')

    const agent = a.launch(Heavy)
    await world.run(5 * second)

    assert.match(a.logOf(agent), /Stumbled/)
  })

  const total = 800
  class Chatty extends RootAgent<{ said: number; ends: boolean }> {
    start(ends) {
      this.state = { said: 0, ends }
      this.go('b', 'wait')
    }

    wait() {
      this.after(second, 'chat')
    }

    chat() {
      for (let left = 100; left > 0; left--) this.log('x'.repeat(8000))
      this.state.said += 100
      if (this.state.said < total) this.after(0, 'chat')
      else if (this.state.ends) this.finish()
    }
  }

  for (const ends of [false, true]) {
    it(`counts the lines that it dropped, once the agent ${ends ? 'ends' : 'rests'}`, async () => {
      const { world, a, b } = await network('a', 'b')
      const agent = a.launch(Chatty, ends)
      await world.until(() => b.runs(agent))
      a.crash()
      await world.run(3 * second)

      a.start()
      await world.run(10 * second)

      const lines = a.logOf(agent).split('\n')
      const heard = a.core.dock.logs.lastId(agent)! - 1
      const dropped = Number(/^\((\d+) lines were dropped/.exec(lines.pop()!)?.[1])
      assert.equal(heard + dropped, total)
    })
  }
})
