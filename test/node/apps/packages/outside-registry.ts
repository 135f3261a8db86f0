// A small npm registry on loopback, which stands for the world beyond the network.
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { gzipSync } from 'node:zlib'
import { tarOf } from './warehouse/scene.ts'

export function tarballOf(manifest: object, files: Record<string, string> = {}): Buffer {
  const all = { 'package.json': JSON.stringify({ version: '1.0.0', ...manifest }), ...files }
  return gzipSync(
    tarOf(Object.entries(all).map(([path, body]) => ({ path: `package/${path}`, body }))),
  )
}

export function integrityOf(bytes: Uint8Array, algorithm = 'sha512'): string {
  return `${algorithm}-${createHash(algorithm).update(bytes).digest('base64')}`
}

export class OutsideRegistry {
  url = ''
  /** It takes requests and never answers, as behind a firewall that drops packets. */
  isSilent = false
  readonly requests: { path: string; authorization: string | undefined }[] = []
  /** By URL path. */
  readonly tarballs = new Map<string, Buffer>()
  private readonly waiting: (() => void)[] = []
  private readonly packuments = new Map<string, any>()
  private readonly server = createServer((request, response) => this.answer(request, response))

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/mirror/all/`
    return this
  }

  resume(): void {
    this.isSilent = false
    for (const send of this.waiting.splice(0)) send()
  }

  stop(): void {
    this.server.close()
    this.server.closeAllConnections()
  }

  /** Returns the version's entry for a lockfile. */
  offer(manifest: any, files?: Record<string, string>) {
    const { name, version = '1.0.0' } = manifest
    const tarball = tarballOf(manifest, files)
    const resolved = `${this.url}${name}/-/${name.split('/').at(-1)}-${version}.tgz`
    const integrity = integrityOf(tarball)
    const release = { ...manifest, version, dist: { tarball: resolved, integrity } }
    const path = new URL(name, this.url).pathname
    const versions = { ...this.packuments.get(path)?.versions, [version]: release }
    this.packuments.set(path, { name, versions, 'dist-tags': { latest: version } })
    this.tarballs.set(new URL(resolved).pathname, tarball)
    return { ...manifest, name: undefined, version, resolved, integrity }
  }

  asked(word: string): boolean {
    return this.requests.some(({ path }) => path.includes(word))
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const path = decodeURIComponent(request.url!)
    this.requests.push({ path, authorization: request.headers.authorization })
    if (this.isSilent) this.waiting.push(() => this.send(path, response))
    else this.send(path, response)
  }

  private send(path: string, response: ServerResponse): void {
    const body = this.tarballs.get(path) ?? JSON.stringify(this.packuments.get(path))
    response.writeHead(body ? 200 : 404).end(body)
  }
}

/** The text of a package-lock.json. */
export function lockfileOf(entries: Record<string, any>, root: object): string {
  const installed = Object.entries(entries).map(([name, entry]) => [`node_modules/${name}`, entry])
  const packages = {
    '': { name: 'shop', version: '1.0.0', ...root },
    ...Object.fromEntries(installed),
  }
  return JSON.stringify({ name: 'shop', version: '1.0.0', lockfileVersion: 3, packages }, null, 2)
}
