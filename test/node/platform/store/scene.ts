import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { systemClock } from '../../../../node/platform/clock.ts'
import type { Changes } from '../../../../node/platform/store/disk.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Store } from '../../../../node/platform/store/store.ts'

/** A store on a real LevelDB, whose writes can be seen, held up and made to fail. */
export class Scene {
  folder!: string
  store!: Store
  /** The keys of each batch that was given to the disk. */
  batches: string[][] = []
  failures: Error[] = []
  private beforeWrite: (() => Promise<void>) | undefined

  /** Gives each test of the suite an empty store. */
  static forEachTest(): Scene {
    const scene = new Scene()
    beforeEach(async () => {
      scene.folder = await mkdtemp(join(tmpdir(), 'are-store-'))
      await scene.open()
    })
    afterEach(async () => {
      await scene.store.close()
      await rm(scene.folder, { recursive: true })
    })
    return scene
  }

  async reopen() {
    await this.store.close()
    await this.open()
  }

  /** Resolves once the next write has begun. That write then waits to be told how to end. */
  holdNextWrite(): Promise<{ finish(): void; fail(error: Error): void }> {
    return new Promise(begun => {
      this.beforeWrite = () => {
        this.beforeWrite = undefined
        return new Promise((finish, fail) => begun({ finish, fail }))
      }
    })
  }

  async storedKeys() {
    const keys: string[] = []
    for await (const [key] of this.store.scan({ gte: '', lt: '\u{10ffff}' })) keys.push(key)
    return keys
  }

  async empty() {
    for (const key of await this.storedKeys()) this.store.set(key, undefined)
  }

  private async open() {
    const disk = await openLevelDisk(this.folder)
    const write = async (changes: Changes) => {
      this.batches.push([...changes.keys()])
      await this.beforeWrite?.()
      await disk.write(changes)
    }
    this.batches = []
    this.failures = []
    this.store = new Store({ ...disk, write }, systemClock, error => this.failures.push(error))
  }
}
