import assert from 'node:assert/strict'
import { randomBytes, randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { blockFrame, tell } from '../../../../../node/apps/host/copy/messages.ts'
import { Receiver } from '../../../../../node/apps/host/copy/receiving.ts'
import { Sender } from '../../../../../node/apps/host/copy/sending.ts'
import { Sides } from '../../../../../node/apps/host/copy/sides.ts'
import { noPartials } from '../../../../../node/apps/host/files/partials.ts'
import { MiB } from '../../../../../node/limits.ts'
import { FrameStream } from '../../../../../node/network/transport/frame-stream.ts'
import { useLab } from '../../../../end-to-end/scene.ts'

describe("a copy's two ends", () => {
  const lab = useLab()
  let sides: Sides
  before(() => {
    mkdirSync(lab.path('home'))
    sides = new Sides(
      { folder: lab.path('home'), secrets: [] } as any,
      { partials: noPartials } as any,
    )
  })

  const receive = (folder: string, stream: FrameStream) => {
    const pull = { from: '', ticket: randomUUID(), isFolder: true, name: '', isInside: false }
    const open = sides.localTarget(lab.path(folder), new AbortController().signal)
    return open(target => new Receiver(target, stream, () => {}).run(pull)).finally(() =>
      stream.close(),
    )
  }

  /** The stream breaks after that many of the source's frames. Returns whether the copy was done. */
  async function copy(from: string, to: string, frames = Infinity) {
    const [near, far] = FrameStream.pair('other')
    const send = far.send.bind(far)
    far.send = frame => (frames-- > 0 ? send(frame) : far.close())
    const sending = async source => {
      await far.receive()
      await new Sender(source, far).run()
    }
    const [received] = await Promise.allSettled([
      receive(to, near),
      sides.localSource(lab.path(from))(sending),
    ])
    if (received.status === 'rejected') assert.equal(received.reason.code, 'unreachable')
    return received.status === 'fulfilled'
  }

  it('leave each file old, whole or absent wherever they break, and finish when asked again', async () => {
    const sizes = fc.array(fc.constantFrom(0, 1, MiB - 1, MiB, 2 * MiB + 1), { maxLength: 3 })
    const breaks = fc.array(fc.record({ frames: fc.nat(9), isEdited: fc.boolean() }), {
      maxLength: 3,
    })
    const holds = async (sizes, breaks) => {
      const [from, to] = [randomUUID(), randomUUID()]
      const versions = sizes.map(() => [] as Buffer[])
      const write = () =>
        sizes.forEach((size, n) => {
          versions[n].push(randomBytes(size))
          lab.file(`${from}/${n}`, versions[n].at(-1))
        })
      const arrived = n => readFileSync(lab.path(`${to}/${n}`))
      mkdirSync(lab.path(from))
      write()
      for (const { frames, isEdited } of breaks) {
        await copy(from, to, frames)
        for (const n of sizes.keys()) {
          if (existsSync(lab.path(`${to}/${n}`)))
            assert.ok(versions[n].some(version => version.equals(arrived(n))))
        }
        if (isEdited) write()
      }
      // Each part that is kept of an older source costs one more try.
      for (let tries = 0; !(await copy(from, to)); tries++) assert.ok(tries < sizes.length)
      for (const n of sizes.keys()) assert.ok(arrived(n).equals(versions[n].at(-1)))
      assert.equal(readdirSync(lab.path(to)).length, sizes.length)
    }
    await fc.assert(fc.asyncProperty(sizes, breaks, holds), { seed: 20, numRuns: 25 })
  })

  it('write nothing that has a path out of the target, a wrong hash or too many bytes', async () => {
    const offered = (path: string, sizeBytes: number) => {
      const [near, far] = FrameStream.pair('other')
      tell(far, { kind: 'tree', totals: { files: 1, bytes: sizeBytes } })
      tell(far, { kind: 'page', entries: [{ path, sizeBytes }] })
      tell(far, { kind: 'file', offset: 0, sizeBytes, mode: 0o644 })
      far.send(blockFrame().subarray(0, 1 + 4))
      tell(far, { kind: 'hash', hash: '0'.repeat(64) })
      return receive('guarded/in', near)
    }
    await assert.rejects(offered('../out', 4), /not a path inside/)
    await assert.rejects(offered('', 4), /not what was offered/)
    await assert.rejects(offered('file', 3), /does not fit/)
    await assert.rejects(offered('file', 4), /wrong hash/)
    assert.deepEqual(readdirSync(lab.path('guarded'), { recursive: true }), ['in'])
  })
})
