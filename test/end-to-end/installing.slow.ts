// What differs between npm's versions is which scripts they run and what they link. So this installs
// the project's own entry, `prepare` and list of files, around a build that takes no time.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'
import { realClients } from '../node/apps/packages/real-clients.ts'
import { useLab } from './scene.ts'

const root = distFile('..')
const build = `import 'typescript'
import { mkdirSync, writeFileSync } from 'node:fs'
mkdirSync('dist', { recursive: true })
writeFileSync('dist/are.js', 'console.log("built")')`

describe('installing the `are` command', () => {
  const lab = useLab()
  let clients: Awaited<ReturnType<typeof realClients>>
  let origin: string

  before(async () => {
    clients = await realClients()
    const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
    const { name, type, bin, files, scripts } = manifest
    const devDependencies = { typescript: 'file:compiler' }
    lab.package('origin/compiler', { name: 'typescript' }, { 'index.js': '' })
    origin = lab.package(
      'origin',
      { name, type, bin, files, scripts, devDependencies },
      { 'scripts/build.js': build },
    )
    for (const path of ['bin', 'scripts/install-if-missing.js', '.gitignore'])
      cpSync(join(root, path), join(origin, path), { recursive: true })
    userOf('npm 10', 'author').npm(origin, 'install', '--package-lock-only', '--ignore-scripts')
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Begin']])
      execFileSync('git', args, { cwd: origin, stdio: 'ignore' })
  })

  function userOf(client: 'npm 10' | 'npm 11' | 'npm 12', name: string) {
    const { command, nodeFolder } = clients[client]
    const home = lab.path(`${client} ${name}`)
    mkdirSync(home)
    const env = {
      HOME: home,
      PATH: `${nodeFolder}${delimiter}${process.env.PATH}`,
      npm_config_prefix: home,
      npm_config_offline: 'true',
      npm_config_audit: 'false',
    }
    const run = (cwd: string, [program, ...args]: string[]) =>
      spawnSync(program!, args, { cwd, env, encoding: 'utf8' })
    const attempt = (cwd: string, ...args: string[]) => run(cwd, [...command, ...args])
    return {
      home,
      attempt,
      npm(cwd: string, ...args: string[]): void {
        const { status, stderr } = attempt(cwd, ...args)
        assert.equal(status, 0, stderr)
      },
      clone(): string {
        run(home, ['git', 'clone', origin, 'clone'])
        return join(home, 'clone')
      },
      are: () => run(home, [join(home, 'bin/are')]),
    }
  }

  it('works from a fresh clone, with npm 11', () => {
    const user = userOf('npm 11', 'clone')
    user.npm(user.clone(), 'install', '--global', '.')
    assert.equal(user.are().stdout, 'built\n')
  })

  it('names the step that npm 12 leaves out, and works after it', () => {
    const user = userOf('npm 12', 'clone')
    const clone = user.clone()
    user.npm(clone, 'install', '--global', '.')
    const { status, stderr } = user.are()
    assert.equal(status, 1)
    assert.ok(stderr.includes(`Run \`npm install\` in ${clone}`), stderr)
    user.npm(clone, 'install')
    assert.equal(user.are().stdout, 'built\n')
  })

  it('works from the tarball of a fresh clone, with npm 12', () => {
    const user = userOf('npm 12', 'tarball')
    user.npm(user.clone(), 'pack', '--pack-destination', user.home)
    user.npm(user.home, 'install', '--global', './are-agents-1.0.0.tgz')
    assert.equal(user.are().stdout, 'built\n')
  })

  it('names the flag without which a git URL leaves no command, and works with it', () => {
    const user = userOf('npm 10', 'git')
    const install = ['install', '--global', `git+${pathToFileURL(origin)}`]
    const { status, stderr } = user.attempt(user.home, ...install)
    assert.notEqual(status, 0)
    assert.match(stderr, /add --install-links/)
    user.npm(user.home, ...install, '--install-links')
    assert.equal(user.are().stdout, 'built\n')
  })
})
