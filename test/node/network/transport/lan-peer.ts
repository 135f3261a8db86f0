// One mesh in a process of its own, which lan.slow.ts starts in a namespace and steers by messages.
import '../../../../node/platform/polyfill.ts'
import { rmSync } from 'node:fs'
import { TestPeer } from '../membership/scene.ts'

const peer = new TestPeer(process.argv[2]!)

const commands: Record<string, (argument: any) => unknown> = {
  start: async options => void (await peer.start(options)),
  stop: () => peer.stop(),
  token: () => peer.token(),
  connected: () => peer.connected(),
  events: () => peer.events,
  diagnose: () => peer.mesh.diagnose(),
}

process.on('message', async ({ command, argument }: any) => {
  try {
    process.send!({ value: await commands[command]!(argument) })
  } catch (error: any) {
    process.send!({ error: error.message })
  }
})

// There is no process.exit: the test checks that a stopped mesh lets its process end.
process.on('disconnect', async () => {
  await peer.stop()
  rmSync(peer.folder, { recursive: true })
})
process.send!({})
