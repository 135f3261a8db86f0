import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { linkSync, promises, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { mock } from 'node:test'
import fc from 'fast-check'
import { FileError } from '../../../../../node/apps/host/file-error.ts'
import { AreError } from '../../../../../node/errors.ts'
import { Scene } from './scene.ts'

describe('a shared folder', () => {
  let scene: Scene
  beforeEach(() => {
    scene = new Scene()
    scene.write('app.log', 'open')
    scene.write('sub/app.log', 'open')
    scene.write('../outside/app.log', 'SECRET')
    scene.write('../outside/SECRET', 'SECRET')
    scene.write('../shared-too/app.log', 'SECRET')
    symlinkSync('../outside', scene.path('out'))
    symlinkSync('../shared-too', scene.path('twin'))
    symlinkSync(scene.path('../outside/app.log'), scene.path('out.log'))
    symlinkSync('home/peer.key', scene.path('key'))
    symlinkSync('sub/app.log', scene.path('current'))
    symlinkSync('..', scene.path('sub/up'))
    symlinkSync('loop', scene.path('loop'))
    linkSync(scene.path('home/peer.key'), scene.path('hard'))
    execFileSync('mkfifo', [scene.path('fifo')])
  })
  afterEach(() => {
    mock.restoreAll()
    syncBuiltinESMExports()
    scene.close()
  })

  it('shows only regular files and folders that lie inside, and never the home', async () => {
    const { entries } = await scene.call('list')
    assert.deepEqual(
      entries.map(({ name, kind, sizeBytes, isLink }: any) => [name, kind, sizeBytes, isLink]),
      [
        ['app.log', 'file', 4, false],
        ['current', 'file', 4, true],
        ['sub', 'folder', 0, false],
      ],
    )
    for (const path of ['fifo', 'hard', 'key', 'home', 'home/peer.key', 'out.log', 'loop']) {
      for (const method of ['stat', 'read', 'lines', 'list']) {
        await assert.rejects(scene.call(method, path), { code: 'ENOENT' })
      }
    }
  })

  it('gives away no secret, host path or descriptor, whatever the path', async () => {
    const names = 'app.log sub up out out.log twin key hard home peer.key fifo loop current'
    const odd = ['..', '.', '', '\0', '..\\', 'outside', 'shared-too', 'x'.repeat(300), '~']
    const paths = fc.array(fc.constantFrom(...names.split(' '), ...odd), { maxLength: 4 })
    const methods = fc.constantFrom('stat', 'read', 'lines', 'list')
    const descriptors = readdirSync('/dev/fd').length
    let answered = 0
    await fc.assert(
      fc.asyncProperty(paths, methods, async (parts, method) => {
        const told = await scene.call(method, parts.join('/')).then(
          result => {
            answered++
            return method === 'read' ? String(Buffer.from(result)) : JSON.stringify(result)
          },
          error =>
            error instanceof AreError || error instanceof FileError
              ? error.message
              : assert.fail(error),
        )
        assert.ok(!told.includes('SECRET') && !told.includes(scene.top), told)
      }),
      { seed: 1, numRuns: 400 },
    )
    assert.ok(answered > 30)
    assert.ok(readdirSync('/dev/fd').length <= descriptors)
    await assert.rejects(scene.call('read', scene.path('app.log')), { code: 'invalid' })
  })

  /** Lets `swap` run after every check of the path, just before the file is opened. */
  function beforeOpening(swap: () => void) {
    const { open } = promises
    mock.method(promises, 'open').mock.mockImplementationOnce((...args) => {
      swap()
      return open(...args)
    })
    syncBuiltinESMExports()
  }

  for (const [method, path] of [
    ['read', 'sub/app.log'],
    ['list', 'sub'],
  ] as const) {
    it(`refuses to ${method} through a folder that becomes a link after the check`, async () => {
      beforeOpening(() => {
        renameSync(scene.path('sub'), scene.path('was-sub'))
        symlinkSync('../outside', scene.path('sub'))
      })
      await assert.rejects(scene.call(method, path), { code: 'ENOENT' })
    })
  }

  it('does not wait for a FIFO that is swapped in after the check', async () => {
    beforeOpening(() => renameSync(scene.path('fifo'), scene.path('app.log')))
    await assert.rejects(scene.call('read', 'app.log'), { code: 'ENOENT' })
  })

  it('is seen and read only from its level up, and only while it is shared', async () => {
    scene.shares.open = { folder: scene.path('sub'), level: 'guest' }
    scene.shares.mine = { folder: scene.path('sub'), level: 'owner' }
    assert.deepEqual(await scene.callAs('guest', 'shares'), ['open'])
    assert.deepEqual(await scene.callAs('owner', 'shares'), ['logs', 'mine', 'open'])
    await assert.rejects(scene.callAs('guest', 'stat', 'logs', ''), { code: 'forbidden' })
    await assert.rejects(scene.callAs('guest', 'list', 'constructor'), /no share.*are: open\.$/)
    rmSync(scene.path('sub'), { recursive: true })
    await assert.rejects(scene.callAs('guest', 'list', 'open'), /folder of the share open is gone/)
  })

  it('is listed in pages that skip and repeat nothing when files come and go', async () => {
    const names = Array.from({ length: 30 }, (_, at) => `${100 + at}.log`)
    for (const name of names) scene.write(`many/${name}`, '')
    const listed = []
    for (let after: string | undefined = ''; after !== undefined; ) {
      const page = await scene.call('list', 'many', { after, limit: 4 })
      listed.push(...page.entries.map((entry: any) => entry.name))
      rmSync(scene.path(`many/${listed.at(-1)}`))
      after = page.next
    }
    assert.deepEqual(listed, names)
  })

  it('is read in ranges of bounded size', async () => {
    scene.write('big', Buffer.alloc(5 * 2 ** 20, 'abc'))
    const range = async (offset: number, length?: number) =>
      String(Buffer.from(await scene.call('read', 'big', { offset, length })))
    assert.equal(await range(4, 3), 'bca')
    assert.equal(await range(5 * 2 ** 20 - 2), 'ab')
    assert.equal(await range(2 ** 40), '')
    await assert.rejects(range(0), /at most 4 MiB/)
  })
})
