// An operator's own service, which runs with all of Node: are up --service service.ts
import { statfs } from 'node:fs/promises'
import { homedir, tmpdir } from 'node:os'
import { setTimeout } from 'node:timers/promises'
import type { OperatorService } from 'are-agents/service'
import type { DiskSpace } from './api.ts'

// An agent may pass anything, so it picks from a list and never gives a path.
async function spaceOf(folder: unknown): Promise<{ freeBytes: number; totalBytes: number }> {
  if (folder !== 'home' && folder !== 'temp') throw new Error('The folders are home and temp.')
  const { bavail, blocks, bsize } = await statfs(folder === 'home' ? homedir() : tmpdir())
  return { freeBytes: bavail * bsize, totalBytes: blocks * bsize }
}

export default {
  name: 'disks',
  level: 'member',
  price: 1,
  methods: {
    free: ([folder]) => spaceOf(folder),
    watch: {
      kind: 'job',
      price: 10,
      async run([folder, seconds], { signal }) {
        if (typeof seconds !== 'number' || !(seconds >= 0 && seconds <= 300)) {
          throw new Error('Give 0 to 300 seconds.')
        }
        const before = await spaceOf(folder)
        await setTimeout(seconds * 1000, undefined, { signal })
        return (await spaceOf(folder)).freeBytes - before.freeBytes
      },
    },
  },
} satisfies OperatorService<DiskSpace>
