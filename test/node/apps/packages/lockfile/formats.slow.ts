import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { readLockfile } from '../../../../../node/apps/packages/lockfile/lockfile.ts'
import { AreError } from '../../../../../node/errors.ts'
import { Lab } from '../../../../end-to-end/processes.ts'
import { integrityOf } from '../outside-registry.ts'
import { shopLockfiles } from '../shop/shop.ts'

describe("every client's lockfile", () => {
  const lab = new Lab()
  after(() => lab.close())
  const integrity = integrityOf(Buffer.of(1))
  const read = (text: string, name = 'copy') => readLockfile(lab.file(name, text))
  const idOf = it => `${it.name}@${it.version}`
  const summaryOf = async (text: string) => {
    const { packages, skipped } = await read(text)
    return [packages.map(it => idOf(it) + (it.optional ? '?' : '')).sort(), skipped.length]
  }

  for (const [client, file] of Object.entries(shopLockfiles)) {
    const text = readFileSync(file, 'utf8')

    it(`of a real project gives npm's packages, when ${client} wrote it`, async () => {
      const { packages, skipped } = await readLockfile(file)
      const found = new Map(packages.map(it => [idOf(it), it]))
      assert.deepEqual(skipped, [])
      for (const npms of (await readLockfile(shopLockfiles.npm)).packages) {
        const { integrity, optional } = found.get(idOf(npms))!
        const hash = client === 'yarn' ? undefined : npms.integrity
        assert.deepEqual([integrity, optional], [hash, npms.optional], idOf(npms))
      }
      assert.deepEqual(found.get('scheduler@0.26.0')!.neededBy, ['react-dom@19.1.1'])
    })

    it(`gives the same with a byte order mark, CRLF, trailing spaces and another name, for ${client}`, async () => {
      const saved = `\ufeff${text.replaceAll('\n', ' \r\n')}`
      assert.deepEqual(await read(saved, 'größe 1'), await readLockfile(file))
    })

    it(`is read or refused by name wherever it is damaged, for ${client}`, async () => {
      const start = text.slice(0, 4000)
      const survives = async (at: number, lost: number, added: string) => {
        await read(start.slice(0, at) + added + start.slice(at + lost)).catch(error => {
          assert.ok(error instanceof AreError && error.message.startsWith('The lockfile /'), error)
        })
      }
      const damage = fc.asyncProperty(fc.nat(4000), fc.nat(200), fc.string(), survives)
      await fc.assert(damage, { seed: 5, numRuns: 25 })
      await assert.rejects(
        read(text.replace('\n\n', '\n<<<<<<< HEAD\n').replace('{\n', '{\n<<<<<<< HEAD\n')),
        /merge conflicts/,
      )
    })
  }

  it("is refused, and not taken for a smaller project, if pnpm's is cut short", async () => {
    const text = readFileSync(shopLockfiles.pnpm, 'utf8')
    for (const end of ['\npackages:', '\n  react@', '\nsnapshots:']) {
      const file = lab.file('cut.yaml', text.slice(0, text.indexOf(end)))
      await assert.rejects(readLockfile(file), /is incomplete: it needs \S+@\d.*pnpm install/)
      assert.equal((await readLockfile(file, { mayBePartial: true })).format, 'pnpm')
    }
  })

  for (const client of ['yarn', 'yarn-classic']) {
    it(`is refused if ${client}'s is cut between two entries`, async () => {
      const text = readFileSync(shopLockfiles[client], 'utf8')
      const file = lab.file('cut.lock', text.slice(0, text.search(/\n"?scheduler@/)))
      await assert.rejects(readLockfile(file), /is incomplete: it needs \S+, .*yarn install/)
      assert.equal((await readLockfile(file, { mayBePartial: true })).format, 'yarn')
    })
  }

  it("is whole if what Yarn's does not list is a workspace, optional, or resolved otherwise", async () => {
    const entry = (name: string, range: string) =>
      `${name}@${range}:\n  version "1.0.0"\n  resolved "https://r.example/${name}/-/${name}-1.0.0.tgz"\n`
    const needs =
      '  dependencies:\n    jar "1"\n    pan "2"\n  optionalDependencies:\n    tin "1"\n'
    const file = lab.file('mono/yarn.lock', `${entry('lid', '1')}${needs}\n${entry('pan', '1')}`)
    await assert.rejects(readLockfile(file), /it needs jar,/)
    lab.file('mono/package.json', '{"workspaces": ["jar"]}')
    lab.file('mono/jar/package.json', '{"name": "jar", "version": "1.0.0"}')
    assert.deepEqual((await readLockfile(file)).packages.map(idOf), ['lid@1.0.0', 'pan@1.0.0'])
  })

  it("is read in npm's version 4, whose patched packages name their originals", async () => {
    const pan = { version: '1.0.0', integrity, patched: { path: 'patches/pan.patch', integrity } }
    const text = JSON.stringify({ lockfileVersion: 4, packages: { 'node_modules/pan': pan } })
    assert.deepEqual(await summaryOf(text), [['pan@1.0.0'], 0])
  })

  it("gives real names in pnpm's versions 6 and 9, and skips other sources", async () => {
    const modern = `---
lockfileVersion: '9.0'
packages:
  pnpm@12.0.0: {resolution: {integrity: ${integrity}}}
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      lid: {specifier: 'npm:@acme/cover@1', version: '@acme/cover@1.0.0'}
    optionalDependencies:
      pan: {specifier: '1', version: 1.0.0(patch_hash=ab)}
packages:
  '@acme/cover@1.0.0': {resolution: {integrity: ${integrity}}}
  pan@1.0.0: {resolution: {integrity: ${integrity}}}
  tongs@git+https://git.example/t.git#1: {resolution: {type: git, repo: 'https://git.example/t.git'}, version: 1.0.0}
  jar@file:jar: {resolution: {type: directory, directory: jar}}
  tin@https://files.example/t.tgz: {resolution: {tarball: 'https://files.example/t.tgz'}, version: 1.0.0}
snapshots:
  '@acme/cover@1.0.0': {}
  pan@1.0.0(patch_hash=ab): {}
`
    assert.deepEqual(await summaryOf(modern), [
      ['@acme/cover@1.0.0', 'pan@1.0.0?', 'pnpm@12.0.0'],
      3,
    ])
    const old = `lockfileVersion: '6.0'\npackages:\n  /@acme/cover@1.0.0(pan@1.0.0): {resolution: {integrity: ${integrity}}}`
    assert.deepEqual(await summaryOf(old), [['@acme/cover@1.0.0'], 0])
    await assert.rejects(read('lockfileVersion: 5.4'), /reads pnpm's 6 to 9/)
  })

  it("gives real names in Yarn's two forms, and skips other sources", async () => {
    const classic = `"lid@npm:@acme/cover@1":
  version "1.0.0"
  resolved "https://mirror.example/@acme/cover/-/cover-1.0.0.tgz#${'ab'.repeat(20)}"

"tongs@github:acme/tongs":
  version "1.0.0"
  resolved "https://codeload.example/acme/tongs/tar.gz/1a2b"

"jar@file:jar":
  version "1.0.0"
`
    assert.deepEqual(await summaryOf(classic), [['@acme/cover@1.0.0'], 2])
    assert.match((await read(classic)).packages[0]!.integrity!, /^sha1-/)
    const berry = `__metadata: {version: 8}
"lid@npm:@acme/cover@1": {resolution: "@acme/cover@npm:1.0.0"}
"lid@patch:lid@npm%3A1#x.patch": {resolution: "@acme/cover@patch:@acme/cover@npm%3A1.0.0#x.patch::version=1.0.0"}
"tongs@acme/tongs": {resolution: "tongs@https://git.example/acme/tongs.git#commit=1a2b"}
"jar@portal:jar": {resolution: "jar@portal:jar::locator=shop%40workspace%3A."}
`
    assert.deepEqual(await summaryOf(berry), [['@acme/cover@1.0.0'], 2])
  })

  it("gives real names in Bun's, and says how to convert the binary one", async () => {
    const packages = {
      lid: ['@acme/cover@1.0.0', '', {}, integrity],
      'lid/screw': ['screw@1.0.0', '', { bundled: true }, integrity],
      tongs: ['tongs@github:acme/tongs#1a2b', {}, 'acme-tongs-1a2b'],
      jar: ['jar@workspace:jar'],
      broken: 7,
    }
    const text = JSON.stringify({ lockfileVersion: 1, workspaces: { '': {} }, packages })
    assert.deepEqual(await summaryOf(text), [['@acme/cover@1.0.0'], 3])
    await assert.rejects(read('', 'bun.lockb'), /--save-text-lockfile/)
  })
})
