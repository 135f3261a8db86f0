// The real npm and pnpm, in a project that knows no registry but the one in its .npmrc.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import type { Lab, PeerProcess, Ran } from '../../../end-to-end/processes.ts'

const pnpmFile = fileURLToPath(
  new URL('../../../../node_modules/pnpm/bin/pnpm.cjs', import.meta.url),
)
let projects = 0

export class Project {
  private readonly name = `project-${++projects}`
  readonly folder: string
  readonly cache: string

  constructor(
    private readonly lab: Lab,
    manifest: object = {},
  ) {
    this.folder = lab.package(this.name, { name: 'shop', ...manifest })
    this.cache = lab.path(`${this.name}-cache`)
  }

  async use(peer: PeerProcess, input = {}): Promise<this> {
    const { lines } = await peer.client.call('npm-config', input)
    this.write('.npmrc', lines.join('\n'))
    return this
  }

  write(file: string, content: string | Uint8Array): string {
    return this.lab.file(join(this.name, file), content)
  }

  read(file: string): string {
    return readFileSync(join(this.folder, file), 'utf8')
  }

  get lockfile(): string {
    return join(this.folder, 'package-lock.json')
  }

  installed(name: string): string | undefined {
    const file = `node_modules/${name}/package.json`
    return existsSync(join(this.folder, file)) ? JSON.parse(this.read(file)).version : undefined
  }

  /** As on a colleague's machine: nothing installed, and nothing cached. */
  forget(): void {
    for (const path of [this.cache, join(this.folder, 'node_modules')])
      rmSync(path, { recursive: true, force: true })
  }

  /** Runs a command that must succeed. */
  async npm(...args: string[]): Promise<Ran> {
    return succeeded(await this.run('npm', args))
  }

  async npmFails(message: RegExp, ...args: string[]): Promise<void> {
    const { status, stderr } = await this.run('npm', args)
    assert.equal(status, 1, stderr)
    assert.match(stderr, message)
  }

  async pnpm(...args: string[]): Promise<Ran> {
    return succeeded(await this.node(pnpmFile, ...args, '--store-dir', join(this.cache, 'store')))
  }

  node(...args: string[]): Promise<Ran> {
    return this.run(process.execPath, args)
  }

  private async run(command: string, args: string[]): Promise<Ran> {
    assert.match(this.read('.npmrc'), /^registry=http:\/\/127\.0\.0\.1:/)
    const env = {
      PATH: process.env.PATH,
      HOME: this.cache,
      npm_config_cache: this.cache,
      npm_config_globalconfig: join(this.cache, 'npmrc'),
      npm_config_update_notifier: 'false',
      npm_config_ignore_scripts: 'true',
      // A retry would hide a fault of the registry.
      npm_config_fetch_retries: '0',
    }
    const child = spawn(command, args, { cwd: this.folder, env, stdio: ['ignore', 'pipe', 'pipe'] })
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ])
    return { status, stdout, stderr }
  }
}

function succeeded(ran: Ran): Ran {
  assert.equal(ran.status, 0, ran.stdout + ran.stderr)
  return ran
}
