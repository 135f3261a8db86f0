// A peer's registry, asked as npm asks it.
import assert from 'node:assert/strict'
import { integrityOf, tarballOf } from '../outside-registry.ts'

export class RegistryClient {
  constructor(
    private readonly api: string,
    private readonly token?: string,
  ) {}

  ask(path: string, { headers = {}, ...init }: any = {}): Promise<Response> {
    const authorization = this.token && { authorization: `Bearer ${this.token}` }
    return fetch(`${this.api}/npm/${path}`, { ...init, headers: { ...authorization, ...headers } })
  }

  async read(path: string): Promise<any> {
    return (await this.ask(path)).json()
  }

  /** With the status, what went wrong and npm's notice. */
  async send(method: string, path: string, body?: unknown) {
    const response = await this.ask(path, { method, body: JSON.stringify(body) })
    const { error } = (await response.json()) as any
    return { status: response.status, error, notice: response.headers.get('npm-notice') }
  }

  async publish(name: string, version: string, code: string | Buffer = version, tag = 'latest') {
    const tarball = tarballOf({ name, version }, { 'index.js': code as string })
    const outcome = await this.send('PUT', name.replace('/', '%2f'), {
      versions: { [version]: { dist: { integrity: integrityOf(tarball) } } },
      'dist-tags': { [tag]: version },
      _attachments: { 'any.tgz': { data: tarball.toString('base64') } },
    })
    return { ...outcome, integrity: integrityOf(tarball) }
  }

  /** The hash of what an install gets, once it has been checked against the packument. */
  async install(name: string, wanted = 'latest'): Promise<string> {
    const release = await this.read(`${name}/${wanted}`)
    assert.equal(release.error, undefined)
    const got = await this.download(name, release.version)
    assert.equal(got, release.dist.integrity)
    return got
  }

  /** Its hash, or the status if it is refused. */
  async download(name: string, version: string, integrity?: string): Promise<string> {
    const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`
    const response = await this.ask(path, {
      headers: integrity && { 'pacote-integrity': integrity },
    })
    const bytes = Buffer.from(await response.arrayBuffer())
    return response.ok ? integrityOf(bytes) : String(response.status)
  }
}
