import assert from 'node:assert/strict'
import { appendFileSync, renameSync } from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import { minute, second } from '../../../node/limits.ts'
import { startNetwork } from '../../../node/testing/index.ts'
import { useLab } from '../../end-to-end/scene.ts'

const steps = ['write', 'wait', 'cut', 'heal', 'crash', 'crashHome', 'restart'] as const

describe('the log watcher, on the testing kit', () => {
  const lab = useLab()

  it('brings each line home once and in order, whatever befalls the two peers', async () => {
    let runs = 0
    const story = fc.array(fc.constantFrom(...steps), { minLength: 15, maxLength: 30 })
    const property = fc.asyncProperty(story, fc.nat(14), async (told, rotatesAt) => {
      const network = await startNetwork(['home', 'web'])
      const { home, web } = network.peers
      const log = lab.file(`${++runs}/app.log`, '')
      web.share('logs', dirname(log))
      const agent = await home.run('examples/log-watcher/watcher.ts', { at: 'web' })
      const written: object[] = []
      const write = () => {
        appendFileSync(log, `line ${written.length}\n`)
        written.push({ peer: 'web', text: `line ${written.length}` })
      }
      const actions = {
        write,
        wait: () => network.advance(9 * second),
        cut: () => network.cut('web'),
        heal: () => network.heal(),
        crash: () => web.crash(),
        crashHome: () => home.crash(),
        restart: () => Promise.all([home.restart(), web.restart()]),
      }
      write()
      for (const [index, step] of told.entries()) {
        if (index === rotatesAt) {
          renameSync(log, `${log}.1`)
          write()
        }
        await actions[step]()
      }
      await actions.heal()
      await actions.restart()
      await network.advance(minute / 2)
      assert.deepEqual(await home.events(agent), written)
    })
    await fc.assert(property, { seed: 11, numRuns: 12 })
  })
})
