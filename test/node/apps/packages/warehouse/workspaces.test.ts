import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { Scene } from './scene.ts'

describe('adding a workspace', () => {
  let scene: Scene
  beforeEach(async () => {
    scene = await new Scene().start()
  })
  afterEach(() => scene.end())

  const add = (path: string) => scene.warehouse.add([scene.path(path)])
  const manifestOf = name => scene.warehouse.manifestOf(scene.warehouse.versions(name)[0])

  const declarations = {
    npm: ['package.json', '{"private": true, "workspaces": ["./libs/*/", "!libs/old"]}'],
    Yarn: ['package.json', '{"name": "r", "workspaces": {"packages": ["libs/**", "!**/old"]}}'],
    pnpm: ['pnpm-workspace.yaml', "\uFEFFpackages:\r\n  - libs/* # all\r\n  - '!libs/old'\r\n"],
  }
  for (const [tool, [file, text]] of Object.entries(declarations)) {
    it(`takes the members that ${tool} declares, without their dependencies`, async () => {
      scene.file(`repo/${file}`, text)
      for (const name of ['a', 'b', 'old']) scene.folder(`repo/libs/${name}`, { name })
      scene.folder('repo/libs/a/node_modules/dependency', { name: 'dependency' })
      scene.folder('repo/example', { name: 'example' })
      scene.file('repo/libs/broken/package.json', '{')
      const { skipped } = await add('repo')
      assert.deepEqual(scene.ids(), ['a@1.0.0', 'b@1.0.0'])
      assert.deepEqual(
        skipped.map(({ path }) => path),
        [scene.path('repo/libs/broken')],
      )
    })
  }

  it('packs what npm pack does, however a member is reached', async () => {
    scene.folder('repo', { name: 'root', workspaces: ['libs/*'] }, { '.gitignore': '.env\n' })
    scene.folder('repo/libs/a', { name: 'a' }, { '.env': 'secret', '.npmrc': 'token', 'a.js': '' })
    mkdirSync(scene.path('packed'))
    const pack = 'npm pack --silent --offline --workspaces --include-workspace-root'
    execSync(`${pack} --pack-destination ../packed`, { cwd: scene.path('repo') })
    assert.equal((await add('packed')).added, 2)
    assert.deepEqual(await add('repo'), { added: 0, unchanged: 2, skipped: [] })
    assert.deepEqual(await add('repo/libs/a'), { added: 0, unchanged: 1, skipped: [] })
  })

  it('turns workspace: and catalog: into ranges that npm can install', async () => {
    const catalogs = 'catalog: {x: 1.10}\ncatalogs: {next: {y: ^3.0.0}}'
    scene.file('repo/pnpm-workspace.yaml', `packages: ['*']\n${catalogs}`)
    scene.folder('repo/b', { name: 'b', version: '2.1.0' })
    scene.folder('repo/a', {
      name: 'a',
      dependencies: { b: 'workspace:^', c: 'workspace:b@*', x: 'catalog:', y: 'catalog:next' },
      peerDependencies: { b: 'workspace:>=2' },
    })
    scene.folder('repo/lost', { name: 'lost', dependencies: { z: 'workspace:*' } })
    const { skipped } = await add('repo')
    const { dependencies, peerDependencies } = manifestOf('a')
    assert.deepEqual(dependencies, { b: '^2.1.0', c: 'npm:b@2.1.0', x: '1.10', y: '^3.0.0' })
    assert.deepEqual(peerDependencies, { b: '>=2' })
    assert.match(skipped[0].reason, /depends on z as "workspace:\*"/)
  })

  it('takes a folder whose pnpm-workspace.yaml names no members for a plain tree', async () => {
    scene.file('repo/pnpm-workspace.yaml', '')
    scene.folder('repo/a', { name: 'a' })
    assert.deepEqual(await add('repo'), { added: 1, unchanged: 0, skipped: [] })
  })

  it('names the line of a broken pnpm-workspace.yaml', async () => {
    scene.file('repo/pnpm-workspace.yaml', "packages:\n  - 'libs/*\n")
    assert.match((await add('repo')).skipped[0].reason, /pnpm-workspace\.yaml .*line \d/)
  })

  it("follows a member's links into pnpm's store, to what those depend on", async () => {
    const store = 'repo/node_modules/.pnpm'
    const direct = scene.folder(`${store}/@s+d@1.0.0/node_modules/@s/d`, { name: '@s/d' })
    const deeper = scene.folder(`${store}/e@1.0.0/node_modules/e`, { name: 'e' })
    scene.folder(`${store}/other@1.0.0/node_modules/other`, { name: 'other' })
    mkdirSync(scene.path('repo/a/node_modules/@s'), { recursive: true })
    symlinkSync(direct, scene.path('repo/a/node_modules/@s/d'))
    symlinkSync(deeper, scene.path(`${store}/@s+d@1.0.0/node_modules/e`))
    await add('repo/a/node_modules')
    assert.deepEqual(scene.ids(), ['@s/d@1.0.0', 'e@1.0.0'])
  })
})
