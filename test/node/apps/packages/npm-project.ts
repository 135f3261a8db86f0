// A real client, in a project that knows no registry but the one in its own settings.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import type { Lab, PeerProcess, Ran } from '../../../end-to-end/processes.ts'
import type { RealClient } from './real-clients.ts'

const pnpmFile = fileURLToPath(
  new URL('../../../../node_modules/pnpm/bin/pnpm.cjs', import.meta.url),
)
// A retry would hide a fault of the registry.
const strict = { npm_config_ignore_scripts: 'true', npm_config_fetch_retries: '0' }
let projects = 0

export class Project {
  private readonly name = `project-${++projects}`
  readonly folder: string
  readonly cache: string
  private settings = '.npmrc'

  constructor(
    private readonly lab: Lab,
    manifest: object = {},
  ) {
    this.folder = lab.package(this.name, { name: 'shop', ...manifest })
    this.cache = lab.path(`${this.name}-cache`)
  }

  async use(peer: PeerProcess, input = {}): Promise<this> {
    const { file, lines } = await peer.client.call('npm-config', input)
    this.write(file, `${lines.join('\n')}\n`)
    this.settings = file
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

  /** Runs a command that must succeed, with the client's default settings. */
  async with(client: RealClient, ...args: string[]): Promise<Ran> {
    return succeeded(await this.attempt(client, ...args))
  }

  attempt(
    { command: [program, ...first], nodeFolder }: RealClient,
    ...args: string[]
  ): Promise<Ran> {
    return this.run(program!, [...first, ...args], {
      PATH: nodeFolder + delimiter + process.env.PATH,
    })
  }

  /** A user of its own, with no settings and empty caches. */
  get environment(): Record<string, string> {
    return {
      PATH: process.env.PATH!,
      HOME: this.cache,
      XDG_CACHE_HOME: this.cache,
      npm_config_cache: this.cache,
      npm_config_globalconfig: join(this.cache, 'npmrc'),
      // Some would look beyond the registry for their own updates, or report their use.
      npm_config_update_notifier: 'false',
      YARN_ENABLE_TELEMETRY: 'false',
      CI: 'true',
      YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
    }
  }

  node(...args: string[]): Promise<Ran> {
    return this.run(process.execPath, args)
  }

  private async run(command: string, args: string[], settings: object = strict): Promise<Ran> {
    assert.match(this.read(this.settings), /^(registry|npmRegistryServer)\W+http:\/\/127\.0\.0\.1:/)
    const env = { ...this.environment, ...settings }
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
