import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import type { Order } from './peer.ts'

/** Two floor processes on loopback. */
export class Floor {
  private constructor(
    private readonly sender: ChildProcess,
    private readonly receiver: ChildProcess,
    private readonly to: string,
  ) {}

  static async start(folder: string): Promise<Floor> {
    const start = (name: string): ChildProcess =>
      fork(join(import.meta.dirname, 'peer.ts'), [join(folder, name)])
    const [sender, receiver] = [start('floor-sender'), start('floor-receiver')]
    const [[to]] = await Promise.all([once(receiver, 'message'), once(sender, 'message')])
    return new Floor(sender, receiver, to)
  }

  async elapsedMs(order: Omit<Order, 'to'>): Promise<number> {
    this.sender.send({ ...order, to: this.to })
    const [elapsedMs] = await once(this.sender, 'message')
    return elapsedMs
  }

  async stop(): Promise<void> {
    for (const child of [this.sender, this.receiver]) {
      child.kill()
      await once(child, 'exit')
    }
  }
}
