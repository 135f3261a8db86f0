import { randomBytes } from 'node:crypto'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { Maps } from '../../../platform/store/maps.ts'
import type { AppHost } from '../../app-host.ts'
import { compareText } from '../warehouse/component.ts'
import { registryLimits } from './limits.ts'

export interface Reader {
  name: string
  createdAt: number
}

const all = 'all'

/** Named tokens that read this peer's registry, for machines that are no peer. */
export class ReaderTokens {
  /** By the token's hash, so that neither the store nor a backup gives a token away. */
  private readonly readers: Maps<Reader>

  constructor(private readonly host: Pick<AppHost, 'store' | 'clock'>) {
    this.readers = new Maps(host.store, 'registry-reader')
  }

  admits(token: string): boolean {
    return this.readers.get(all, hashOf(token)) !== undefined
  }

  list(): Reader[] {
    const readers = this.readers.entries(all).map(([, reader]) => reader)
    return readers.sort((a, b) => compareText(a.name, b.name))
  }

  create(name: string): string {
    if (this.hashFor(name)) {
      const message = `There is a token named ${name} already. Choose another name, or end that one with \`are npm-token revoke ${name}\`.`
      throw new AreError('conflict', message)
    }
    if (this.readers.size(all) >= registryLimits.readerTokens) {
      const message = `A peer has ${registryLimits.readerTokens} read-only tokens at most. Revoke one first.`
      throw new AreError('conflict', message)
    }
    const token = `are_${randomBytes(32).toString('base64url')}`
    this.readers.put(all, hashOf(token), { name, createdAt: this.host.clock.now() })
    return token
  }

  revoke(name: string): void {
    const hash = this.hashFor(name)
    if (!hash)
      throw new AreError('not-found', `No token is named ${name}. \`are npm-token\` lists them.`)
    this.readers.delete(all, hash)
  }

  private hashFor(name: string): string | undefined {
    return this.readers.entries(all).find(([, reader]) => reader.name === name)?.[0]
  }
}
