// What only Windows or macOS does is staged here by hand.
import assert from 'node:assert/strict'
import { promises, readFileSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { Server } from 'node:net'
import { mock } from 'node:test'
import { writePrivateFile } from '../../../node/home/private-file.ts'
import { startPeer } from '../../../node/index.ts'
import { openLevelDisk } from '../../../node/platform/store/level-disk.ts'
import { useLab } from '../../end-to-end/scene.ts'

const refusal = (code: string, syscall: string) =>
  Object.assign(new Error(`${syscall} ${code}`), { code, syscall })

describe('on other systems, a peer', () => {
  const lab = useLab()
  afterEach(() => {
    mock.restoreAll()
    syncBuiltinESMExports()
  })

  it('replaces a file once its reader has let go', async () => {
    const file = lab.file('api.json', 'old')
    const rename = mock.method(promises, 'rename')
    rename.mock.mockImplementationOnce(() => Promise.reject(refusal('EPERM', 'rename')))
    syncBuiltinESMExports()
    await writePrivateFile(file, 'new')
    assert.deepEqual([readFileSync(file, 'utf8'), rename.mock.callCount()], ['new', 2])
  })

  it("empties the drive's cache before a write counts on macOS", async () => {
    const handle = await promises.open(lab.folder)
    const sync = mock.method(Object.getPrototypeOf(handle), 'sync')
    await handle.close()
    const { platform } = process
    Object.defineProperty(process, 'platform', { value: 'darwin' })
    const disk = await openLevelDisk(lab.path('store')).finally(() =>
      Object.defineProperty(process, 'platform', { value: platform }),
    )
    sync.mock.resetCalls()
    await disk.write(new Map([['key', Uint8Array.of(1)]]))
    assert.equal(sync.mock.callCount(), 1)
    await disk.close()
  })

  it('takes other ports if the system has reserved the remembered ones since', async () => {
    const options = { home: lab.path('home'), listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }
    const ports = async (): Promise<number[]> => {
      const { api, addresses, stop } = await startPeer(options)
      await stop()
      return [Number(new URL(api).port), Number(/tcp\/(\d+)/.exec(addresses[0])[1])]
    }
    const reserved = await ports()
    const { listen } = Server.prototype
    mock.method(Server.prototype, 'listen', function (...args) {
      if (!reserved.includes(args[0].port ?? args[0])) return listen.apply(this, args)
      process.nextTick(() => this.emit('error', refusal('EACCES', 'listen')))
      return this
    })
    assert.equal(new Set([...reserved, ...(await ports())]).size, 4)
  })
})
