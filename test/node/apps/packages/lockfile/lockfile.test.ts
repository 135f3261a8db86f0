import assert from 'node:assert/strict'
import fc from 'fast-check'
import { readLockfile } from '../../../../../node/apps/packages/lockfile/lockfile.ts'
import { AreError } from '../../../../../node/errors.ts'
import { Lab } from '../../../../end-to-end/processes.ts'
import { integrityOf, lockfileOf } from '../outside-registry.ts'

describe('a lockfile', () => {
  const lab = new Lab()
  after(() => lab.close())
  const integrity = integrityOf(Buffer.of(1))
  const read = (text: string | Buffer, name = 'package-lock.json') =>
    readLockfile(lab.file(name, text))
  const needsIn = async (text: string) =>
    (await read(text)).packages.map(it => `${it.name}@${it.version} for ${it.neededBy.join(', ')}`)

  const modern = lockfileOf(
    {
      pan: { version: '1.0.0', integrity, dependencies: { lid: '^2', screw: '1' } },
      'pan/node_modules/lid': { version: '2.0.0', integrity },
      'pan/node_modules/screw': { version: '1.0.0', inBundle: true },
      lid: { name: '@acme/cover', version: '1.0.0', integrity },
    },
    { dependencies: { pan: '1', lid: 'npm:@acme/cover@1' } },
  )
  const needs = ['pan@1.0.0 for shop', 'lid@2.0.0 for pan@1.0.0', '@acme/cover@1.0.0 for shop']

  it('gives each tarball under its real name, with who needs it', async () => {
    assert.deepEqual(await needsIn(modern), needs)
  })

  it('gives the same with a byte order mark and CRLF', async () => {
    assert.deepEqual(await needsIn(`\ufeff${modern.replaceAll('\n', '\r\n')}`), needs)
  })

  it('gives the same in version 1', async () => {
    const below = { lid: { version: '2.0.0' }, screw: { version: '1.0.0', bundled: true } }
    const dependencies = {
      pan: { version: '1.0.0', resolved: false, requires: { lid: '^2' }, dependencies: below },
      lid: { version: 'npm:@acme/cover@1.0.0' },
    }
    const old = await needsIn(JSON.stringify({ name: 'shop', lockfileVersion: 1, dependencies }))
    assert.deepEqual(old.sort(), needs.toSorted())
  })

  it('skips by name what no registry serves, or what is broken', async () => {
    const entries = {
      git: { version: '1.0.0', resolved: 'git+ssh://git@git.example/x.git#1' },
      url: { version: '1.0.0', resolved: 'https://files.example/x.tgz' },
      local: { version: '1.0.0', resolved: 'file:vendor/x.tgz' },
      linked: { link: true, resolved: 'packages/x' },
      vague: { version: '^1.0.0' },
      garbled: { version: '1.0.0', integrity: 'sha512' },
    }
    const { packages, skipped, hasDirectUrls } = await read(lockfileOf(entries, {}))
    assert.deepEqual([packages, hasDirectUrls], [[], true])
    const paths = Object.keys(entries).map(name => `node_modules/${name}`)
    assert.deepEqual(
      skipped.map(({ path }) => path),
      paths,
    )
  })

  it('is refused with the cause', async () => {
    await assert.rejects(read(modern.replace('\n', '\n<<<<<<< HEAD\n')), /merge conflicts/)
    await assert.rejects(read(Buffer.from(modern, 'utf16le')), /not UTF-8/)
    await assert.rejects(read('{"name": "shop"}'), /no lockfileVersion/)
    await assert.rejects(read('{"lockfileVersion": 5}'), /reads 1 to 4/)
    await assert.rejects(read('{"lockfileVersion": 3}'), /lists no packages/)
    await assert.rejects(read('hello', 'notes.txt'), /is not npm's/)
    await assert.rejects(readLockfile(lab.path('absent.json')), /does not exist/)
    await assert.rejects(readLockfile(lab.folder), /is not a file/)
  })

  it('is read or refused with a message, whatever its entries hold', async () => {
    const fields = ['name', 'version', 'resolved', 'integrity', 'dependencies', 'requires']
    const entry = fc.oneof(
      fc.jsonValue(),
      fc.dictionary(fc.constantFrom(...fields), fc.jsonValue()),
    )
    const survives = async (value: unknown, isOld: boolean) => {
      const old = JSON.stringify({ lockfileVersion: 1, dependencies: { pan: value } })
      await read(isOld ? old : lockfileOf({ pan: value }, {})).catch(error => {
        if (!(error instanceof AreError)) throw error
      })
    }
    await fc.assert(fc.asyncProperty(entry, fc.boolean(), survives), { seed: 5 })
  })
})
