import { RootAgent } from 'are-agents/agent'

const pieceBytes = 4096
const strideBytes = 1024 * 1024 - 1000

/** Takes the resource `load.bin` to a peer, and finishes with samples of it as read there. */
export default class Courier extends RootAgent {
  start(peer) {
    this.go(peer, 'unload', { timeoutMs: 120_000 })
  }

  async unload() {
    const resources = this.use('resources')
    const [{ sizeBytes }] = await resources.list()
    const samples = []
    for (let offset = 0; offset < sizeBytes; offset += strideBytes) {
      const bytes = await resources.read('load.bin', { offset, length: pieceBytes })
      samples.push({
        offset,
        length: bytes.length,
        sum: bytes.reduce((sum, byte) => sum + byte, 0),
      })
    }
    this.finish({ at: this.here.name, sizeBytes, samples })
  }
}
