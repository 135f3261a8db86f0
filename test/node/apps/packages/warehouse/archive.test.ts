import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { Pax } from 'tar'
import { warehouseLimits } from '../../../../../node/apps/packages/warehouse/limits.ts'
import { unpackVerified } from '../../../../../node/apps/packages/warehouse/unpack.ts'
import { Scene, tarOf } from './scene.ts'

describe('a package archive', () => {
  let scene: Scene
  beforeEach(async () => {
    scene = await new Scene().start()
  })
  afterEach(() => scene.end())

  const manifest = { path: 'package/package.json', body: '{"name":"a","version":"1.0.0"}' }
  const plain = tarOf([manifest, { path: 'package/index.js', body: 'x'.repeat(2000) }])
  const holding = (...entries) => gzipSync(tarOf([manifest, ...entries]))
  const link = (type, linkpath) => holding({ path: 'package/lib/link', type, linkpath })
  const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? ~byte : byte))

  const refusals = {
    'is empty': [Buffer.alloc(0), /damaged.*npm pack/],
    'is a web page': [Buffer.from('<html>404</html>'), /not a tarball/],
    'is gzip but not tar': [gzipSync('hello'), /damaged/],
    'is gzipped twice': [gzipSync(gzipSync(plain)), /damaged/],
    'was cut off': [gzipSync(plain).subarray(0, -10), /damaged.*unexpected end/],
    'ends within a file': [gzipSync(plain.subarray(0, 2048)), /damaged.*Truncated/],
    'has a damaged header': [gzipSync(flipped(plain, 1030)), /damaged.*checksum/],
    'goes on after its end': [gzipSync(Buffer.concat([plain, Buffer.alloc(2 ** 21)])), /its end/],
    'lacks a manifest': [gzipSync(tarOf([{ path: 'package/a.js' }])), /no package\.json/],
    'climbs out': [holding({ path: 'package/../../x' }), /path that leaves.*\.\.\/x/],
    'climbs out on Windows': [holding({ path: 'package/..\\x' }), /path that leaves/],
    'has an absolute path': [holding({ path: '/tmp/x' }), /path that leaves/],
    'hides an absolute path': [holding({ path: 'package//tmp/x' }), /path that leaves/],
    'links upwards': [link('SymbolicLink', '../../x'), /link that leaves/],
    'links to an absolute path': [link('SymbolicLink', '/tmp'), /link that leaves/],
    'hard-links outside': [link('Link', '../x'), /link that leaves/],
    'has a file for a folder': [
      holding({ path: 'package/a' }, { path: 'package/a/b' }),
      /both file and folder/,
    ],
    'unpacks past the limit': [
      holding({ path: 'package/big', size: warehouseLimits.unpackedBytes + 1 }),
      /unpacks to more than 512 MiB/,
    ],
    'has an endless path': [
      gzipSync(Buffer.concat([new Pax({ path: `${'a/'.repeat(400_000)}x` }).encode(), plain])),
      /more than 1024 characters or 100 folders/,
    ],
    'has a huge manifest': [
      holding({ ...manifest, body: ' '.repeat(warehouseLimits.manifestBytes + 1) }),
      /larger than 1 MiB/,
    ],
  }
  for (const [fault, [bytes, reason]] of Object.entries<any>(refusals)) {
    it(`is refused if it ${fault}`, async () => {
      const { added, skipped } = await scene.warehouse.add([scene.file('a.tgz', bytes)])
      assert.equal(added, 0)
      assert.match(skipped[0].reason, reason)
      assert.deepEqual(readdirSync(scene.path('held/tarballs')), [])
    })
  }

  it('is refused if it is too large, or has too many files', async () => {
    truncateSync(scene.file('large.tgz', ''), warehouseLimits.tarballBytes + 1)
    const files = Array(warehouseLimits.filesPerPackage).fill({ path: 'package/x' })
    const many = scene.tarball('many.tgz', { name: 'a' }, files)
    const { skipped } = await scene.warehouse.add([scene.path('large.tgz'), many])
    assert.match(skipped[0].reason, /larger than 128 MiB/)
    assert.match(skipped[1].reason, /more than 50000 files/)
  })

  describe('being unpacked', () => {
    let tarball: string
    let expected: any
    beforeEach(async () => {
      tarball = scene.tarball('a.tgz', { name: 'a' }, [
        { path: 'package/bin/run', body: 'first' },
        { path: 'package/./bin/run', body: 'last', mode: 0o4777 },
        { path: 'package/link', type: 'SymbolicLink', linkpath: 'bin/run' },
        { path: 'package/pipe', type: 'FIFO' },
      ])
      await scene.warehouse.add([tarball])
      expected = scene.warehouse.list()[0]
    })

    it('yields plain files only, the ones that were hashed', async () => {
      const out = scene.path('node_modules/a')
      await unpackVerified(tarball, expected, out)
      const files = readdirSync(out, { recursive: true }).sort()
      assert.deepEqual(files, ['bin', 'bin/run', 'package.json'])
      assert.equal(statSync(`${out}/bin/run`).mode & 0o7122, 0o100)
      assert.deepEqual(await scene.warehouse.add([out]), { added: 0, unchanged: 1, skipped: [] })
    })

    for (const [field, value, message] of [
      ['integrity', 'sha512-AAAA', /hash of its tarball/],
      ['filesHash', '0'.repeat(64), /hash of its files/],
      ['version', '2.0.0', /is in fact a@1\.0\.0/],
    ] as const) {
      it(`writes nothing if its ${field} is not the expected one`, async () => {
        const out = scene.path('out')
        await assert.rejects(unpackVerified(tarball, { ...expected, [field]: value }, out), message)
        assert.equal(existsSync(out), false)
      })
    }

    it('leaves a folder that is in use alone', async () => {
      const mine = scene.file('out/package.json', 'mine')
      await assert.rejects(unpackVerified(tarball, expected, scene.path('out')), {
        code: 'conflict',
        message: /out is not empty/,
      })
      await assert.rejects(unpackVerified(tarball, expected, mine), /is not a folder/)
      assert.equal(readFileSync(mine, 'utf8'), 'mine')
    })
  })
})
