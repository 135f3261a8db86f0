import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { onLoopback } from './processes.ts'
import { puppetFile, useLab } from './scene.ts'

const diskMessage = /cannot write to its disk .*accepts no more work/
/** No file may grow past 1 MiB, which to the store is a full disk. */
const cramped = ['sh', '-c', 'ulimit -f 2048 && exec "$@"', 'sh']

describe('a peer whose disk fills up', () => {
  const lab = useLab(diskMessage)

  it('accepts no more work, says why, and after a restart has all that it acknowledged', async () => {
    const peer = await lab.peer('a', cramped).up('--name', 'a', ...onLoopback)
    const agent = await peer.launch(puppetFile)
    const acknowledged: number[] = []
    await assert.rejects(async () => {
      for (let note = 1; note <= 1000; note++) {
        const content = { note, silent: true, ballast: randomBytes(20_000).toString('base64') }
        await peer.client.call('send', { agent, content })
        acknowledged.push(note)
      }
    }, diskMessage)
    assert.ok(acknowledged.length > 0)

    await peer.refuses(1, diskMessage, 'run', puppetFile)
    await peer.refuses(1, diskMessage, 'status')
    const [finding] = (await peer.client.call('doctor', {})).findings
    assert.deepEqual([finding!.level, finding!.topic], ['problem', 'disk'])
    await peer.client.call('down', {})
    await peer.exited()
    assert.equal(peer.errors.length, 1)

    peer.prefix = []
    await peer.up()
    const { notes } = await peer.ask(agent, {})
    // The message that met the failure may have been stored, though it was never acknowledged.
    assert.deepEqual(
      notes.filter(note => note !== acknowledged.length + 1),
      acknowledged,
    )
  })
})
