// Compiled, never run: hosted-service.test.ts expects no error here but the marked ones.
import { RootAgent } from 'are-agents/agent'
import type { OperatorService } from 'are-agents/service'
import type { DiskSpace } from '../../../../../examples/disk-space/api.ts'

export class Mistaken extends RootAgent {
  async start() {
    // @ts-expect-error not one of the folders
    await this.use('disks').free('/etc')
    // @ts-expect-error not in the result
    this.finish((await this.use('disks').free('home')).used)
  }
}

export const lacking: OperatorService<DiskSpace> = {
  name: 'disks',
  // @ts-expect-error `watch` is missing
  methods: { free: () => ({ freeBytes: 1, totalBytes: 2 }) },
}

export const wrong: OperatorService<{ count(): number; shout(text: string): string }> = {
  name: 'wrong',
  methods: {
    // @ts-expect-error not the promised result
    count: async () => 'many',
    // @ts-expect-error an argument must be checked first
    shout: ([text]) => text.toUpperCase(),
  },
}

export const untyped: OperatorService = { name: 'any', methods: { who: (_, call) => call.agent } }
