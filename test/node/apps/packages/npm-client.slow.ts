import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { onLoopback, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { Project } from './npm-project.ts'
import { integrityOf, lockfileOf, OutsideRegistry, tarballOf } from './outside-registry.ts'

describe('the real npm client, through a peer', () => {
  const lab = useLab()
  const outside = new OutsideRegistry()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let folders = 0
  const add = (peer: PeerProcess, manifest: object, files?: Record<string, string>) =>
    peer.client.call('add', { paths: [lab.tarball(`source-${++folders}`, manifest, files)] })
  const vouchFor = (peer: PeerProcess, manifest: any) => {
    const paths = [lab.package(`node_modules/${manifest.name}`, manifest)]
    return peer.client.call('add', { paths, asIs: true })
  }

  before(async () => {
    ;[[a, b, c]] = await Promise.all([lab.network('a', 'b', 'c'), outside.start()])
  })
  after(() => outside.stop())

  it('publishes at one peer, and views, finds, tags and installs at another', async () => {
    const manifest = { name: '@acme/kettle', description: 'Boils water', keywords: ['tea'] }
    const author = await new Project(lab, { ...manifest, dependencies: { spout: '^1.1' } }).use(a)
    author.write('README.md', '# Kettle')
    await author.npm('publish')
    author.write('package.json', JSON.stringify({ ...manifest, version: '2.0.0' }))
    await author.npm('publish', '--tag', 'next')
    for (const version of ['1.0.0', '1.2.0', '2.0.0']) await add(b, { name: 'spout', version })

    const user = await new Project(lab).use(c)
    const view = JSON.parse((await user.npm('view', '@acme/kettle', '--json')).stdout)
    assert.deepEqual(view['dist-tags'], { latest: '1.0.0', next: '2.0.0' })
    assert.deepEqual(view.versions, ['1.0.0', '2.0.0'])
    // npm 10 shows the user as an object.
    assert.equal(view._npmUser.name ?? view._npmUser, 'a')
    assert.equal((await user.npm('view', '@acme/kettle', 'readme')).stdout.trim(), '# Kettle')
    const found = await user.npm('search', 'boil', 'water')
    assert.match(found.stdout, /^@acme\/kettle\nBoils water\nVersion 1\.0\.0 published \S+ by a\n/)

    await user.npm('dist-tag', 'add', '@acme/kettle@1.0.0', 'stable')
    await user.npm('dist-tag', 'rm', '@acme/kettle', 'next')
    assert.equal((await author.npm('dist-tag', 'ls')).stdout, 'latest: 1.0.0\nstable: 1.0.0\n')
    await user.npm('install', '@acme/kettle@stable')
    assert.deepEqual([user.installed('@acme/kettle'), user.installed('spout')], ['1.0.0', '1.2.0'])
  })

  it('tells why a large publication is refused', async () => {
    const author = await new Project(lab).use(a)
    author.write('.npmrc', `${author.read('.npmrc').trim()}-mistyped`)
    author.write('blob', randomBytes(12_000_000))
    await author.npmFails(/E401.*not this peer's registry token/s, 'publish')
  })

  it('names a dependency that no warehouse has, and who needs it', async () => {
    await add(a, { name: 'teapot', dependencies: { lid: '^3.0.0' } })
    const project = await new Project(lab).use(c)
    await project.npmFails(/No peer has lid\..*needed by teapot@1\.0\.0 \(\^3/, 'install', 'teapot')
    await add(b, { name: 'lid' })
    await project.npmFails(/lid that fits \^3.*1\.0\.0.*needed by teapot@1/, 'install', 'teapot')
  })

  it('fails on a conflict, unless a lockfile from before has chosen', async () => {
    await add(a, { name: 'cup', version: '0.9.0' })
    await add(a, { name: 'cup' }, { 'index.js': 'first' })
    const project = await new Project(lab).use(c)
    await project.npm('install', 'cup')
    await add(b, { name: 'cup' }, { 'index.js': 'second' })
    project.forget()
    await project.npm('ci')
    assert.equal(project.read('node_modules/cup/index.js'), 'first')

    const newcomer = await new Project(lab).use(c)
    await newcomer.npmFails(/E409.*different files as cup@1\.0\.0.*by a.*by b/s, 'install', 'cup')
  })

  it('keeps to a locked repack after the original has come, and locks the original anew', async () => {
    await vouchFor(a, { name: 'saucer' })
    const project = await new Project(lab).use(c)
    await project.npm('install', 'saucer', '--omit-lockfile-registry-resolved')
    const original = tarballOf({ name: 'saucer' })
    await b.client.call('add', { paths: [lab.file('saucer.tgz', original)] })
    assert.ok(!project.read('package-lock.json').includes(integrityOf(original)))
    project.forget()
    await project.npm('install')
    assert.equal(project.installed('saucer'), '1.0.0')

    const newcomer = await new Project(lab).use(c)
    await newcomer.npm('install', 'saucer')
    const { packages } = JSON.parse(newcomer.read('package-lock.json'))
    assert.equal(packages['node_modules/saucer'].integrity, integrityOf(original))
  })

  it('fills gaps from an upstream, and goes on from the peers when that falls silent', async () => {
    outside.offer({ name: 'tray', dependencies: { doily: '^2' } })
    outside.offer({ name: 'doily', version: '2.1.0' })
    await add(a, { name: 'doily' })
    await c.json('config', 'upstream', outside.url)
    const project = await new Project(lab).use(c)
    await project.npm('install', 'tray')

    outside.isSilent = true
    const offline = await new Project(lab).use(c)
    await offline.npmFails(/No peer has napkin.*upstream \S+ is down/, 'install', 'napkin')
    await offline.npm('install', 'tray')
    assert.deepEqual([offline.installed('tray'), offline.installed('doily')], ['1.0.0', '2.1.0'])
  })

  it('remembers --upstream and the token, and forgets the first at --no-upstream', async () => {
    outside.resume()
    outside.offer({ name: 'tin' })
    const lone = lab.peer('lone')
    const statusOfTin = async () => (await fetch(`${lone.ready.api}/npm/tin`)).status
    await lone.refuses(1, /upstream.*starts with https/, 'up', '--upstream', 'mirror.example')
    await lone.up('--upstream', outside.url, ...onLoopback)
    const { token } = await lone.client.call('npm-config', {})
    await lone.kill()
    await lone.up()
    assert.equal(await statusOfTin(), 200)
    assert.equal((await lone.client.call('npm-config', {})).token, token)
    await lone.kill()
    await lone.up('--no-upstream')
    assert.equal(await statusOfTin(), 404)
  })

  describe("with a lockfile that names another registry's host and path", () => {
    let project: Project
    let lockfile: string

    before(async () => {
      const optionalDependencies = { 'fan-any': '1.0.0', 'fan-aix': '1.0.0' }
      const stove = { name: '@acme/stove', optionalDependencies }
      const root = { dependencies: { '@acme/stove': '1.0.0' } }
      const entries = {
        '@acme/stove': outside.offer(stove),
        'fan-aix': { ...outside.offer({ name: 'fan-aix', os: ['aix'] }), optional: true },
        'fan-any': { ...outside.offer({ name: 'fan-any' }), optional: true },
      }
      lockfile = lockfileOf(entries, root).replaceAll('127.0.0.1', 'localhost')
      project = await new Project(lab, root).use(c)
      project.write('package-lock.json', lockfile)
      await vouchFor(a, stove)
      await c.json('config', 'upstream', '--unset')
      outside.requests.length = 0
    })

    it('explains that a repacked folder will not do', async () => {
      await project.npmFails(/stove@1\.0\.0 only as a repacked folder.*are add --lockfile/, 'ci')
    })

    it('tells of an optional package that npm goes on without', async () => {
      const original = outside.tarballs.get('/mirror/all/@acme/stove/-/stove-1.0.0.tgz')!
      await b.client.call('add', { paths: [lab.file('stove.tgz', original)] })
      assert.match((await project.npm('ci')).stderr, /notice No peer has fan-any@1\.0\.0/)
      const checked = await c.are('add', '--lockfile', project.lockfile, '--check')
      assert.equal(checked.status, 1)
      assert.match(checked.stdout, /^missing fan-aix@1\.0\.0, optional for @acme\/stove@1\.0\.0/)
      assert.match(checked.stdout, /fan-any.*\nThe network has 1 of 3 packages\.\n$/)
    })

    it('installs from the peers once every platform is stocked', async () => {
      assert.ok(!outside.asked('.tgz'))
      await a.json('config', 'upstream', outside.url)
      const cache = ['--npm-cache', lab.path('no-cache')]
      const { added, missing } = await a.json('add', '--lockfile', project.lockfile, ...cache)
      assert.deepEqual([added, missing], [3, []])
      await a.json('config', 'upstream', '--unset')
      outside.requests.length = 0

      project.forget()
      await project.npm('ci', '--os', 'aix')
      assert.deepEqual(
        [project.installed('fan-aix'), project.installed('fan-any')],
        ['1.0.0', '1.0.0'],
      )
      assert.deepEqual(outside.requests, [])
      assert.equal(project.read('package-lock.json'), lockfile)
    })
  })
})
