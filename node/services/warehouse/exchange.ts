import { appendFile, mkdir, mkdtemp, open, rm } from 'node:fs/promises'
import { join } from 'node:path'
import semver from 'semver'
import { z } from 'zod'
import { bytesSchema, countSchema } from '../../../crypto/packing.ts'
import { defineCall } from '../../core/calls.ts'
import type { Core } from '../../core/core.ts'
import type { Member } from '../../core/security/members.ts'
import { AreError, messageOf } from '../../errors.ts'
import { MiB } from '../../limits.ts'
import { idOf } from './component.ts'
import { warehouseLimits } from './limits.ts'
import type { Warehouse } from './warehouse.ts'

const copySchema = z.object({
  name: z.string(),
  version: z.string(),
  description: z.string(),
  keywords: z.array(z.string()),
  license: z.string(),
  author: z.string(),
  filesHash: z.string(),
  integrity: z.string(),
  sizeBytes: countSchema.max(warehouseLimits.tarballBytes),
  original: z.boolean(),
})

type Copy = z.infer<typeof copySchema>

const listVersions = defineCall({
  name: 'package-versions',
  request: z.object({ name: z.string() }),
  answer: z.array(copySchema),
})

const readTarball = defineCall({
  name: 'package-read',
  request: z.object({ name: z.string(), integrity: z.string(), offset: countSchema }),
  answer: z.object({ bytes: bytesSchema }),
})

export interface Wanted {
  name: string
  range?: string | undefined
  /** Asks only that peer. */
  from?: string | undefined
  signal?: AbortSignal
}

interface Offered {
  copy: Copy
  holder: Member
}

/** Passes packages between the warehouses of a network. */
export class Exchange {
  constructor(
    private readonly core: Core,
    warehouse: Warehouse,
    private readonly scratchFolder: string,
  ) {
    core.calls.serve(listVersions, ({ name }) => warehouse.versions(name))
    core.calls.serve(readTarball, async ({ name, integrity, offset }) => {
      const component = warehouse.versions(name).find(held => held.integrity === integrity)
      if (!component) throw new AreError('not-found', `${name} has just been removed there.`)
      const file = await open(warehouse.tarballPath(component)).catch(() => {
        throw new AreError(
          'disk',
          `Its tarball of ${idOf(component)} is missing. Add the package there again.`,
        )
      })
      const read = file.read({ buffer: Buffer.allocUnsafe(MiB), position: offset })
      const { buffer, bytesRead } = await read.finally(() => file.close())
      return { bytes: buffer.subarray(0, bytesRead) }
    })
  }

  /**
   * Downloads the newest fitting version and hands it to `use`, which checks it. If a holder or its
   * copy fails, the next holder is tried.
   */
  async withPackage(
    wanted: Wanted,
    use: (tarballFile: string, copy: Copy) => Promise<void>,
  ): Promise<{ info: Copy; from: string }> {
    const faults = []
    await mkdir(this.scratchFolder, { recursive: true })
    for (const offered of await this.find(wanted)) {
      const folder = await mkdtemp(join(this.scratchFolder, 'download-'))
      try {
        const file = join(folder, 'package.tgz')
        await this.download(offered, file, wanted.signal)
        await use(file, offered.copy)
        return { info: offered.copy, from: offered.holder.name }
      } catch (error) {
        // A conflict is on this side, so no other holder would fare better.
        if (!(error instanceof AreError) || error.code === 'conflict') throw error
        faults.push(`From ${offered.holder.name}: ${messageOf(error)}`)
      } finally {
        await rm(folder, { recursive: true, force: true })
      }
    }
    throw new AreError('unreachable', faults.join('\n'))
  }

  /** The holders of the best version: this peer first, then those with the original tarball. */
  private async find({ name, range = '*', from }: Wanted): Promise<Offered[]> {
    const { members, calls } = this.core
    const isAny = range === '*' || range === 'latest'
    if (!isAny && semver.validRange(range) === null) {
      throw new AreError('invalid', `${range} is not a version or a range, such as 1.2.3 or ^1.2.`)
    }
    const asked =
      from === undefined ? members.all() : [members.named(from)].filter(peer => peer !== undefined)
    if (asked.length === 0)
      throw new AreError('not-found', `No peer is named ${from}. \`are peers\` lists them.`)
    const answers = await Promise.all(
      asked.map(({ key }) => calls.attempt(key, listVersions, { name })),
    )
    const all = asked.flatMap((holder, at) =>
      (answers[at] ?? []).filter(copy => copy.name === name).map(copy => ({ copy, holder })),
    )
    const versions = [...new Set(all.map(({ copy }) => copy.version))]
    const best = isAny
      ? (semver.maxSatisfying(versions, '*') ??
        semver.maxSatisfying(versions, '*', { includePrerelease: true }))
      : semver.maxSatisfying(versions, range)
    if (best === null)
      throw notFound(
        name,
        range,
        versions,
        asked.filter((_, at) => !answers[at]),
      )

    const isOwn = ({ holder }: Offered): boolean => holder.key === members.self.key
    const preference = (offered: Offered): number =>
      2 * Number(isOwn(offered)) + Number(offered.copy.original)
    const offers = all
      .filter(({ copy }) => copy.version === best)
      .sort((one, other) => preference(other) - preference(one))
    const alike = offers.filter(({ copy }) => copy.filesHash === offers[0]?.copy.filesHash)
    if (alike.length === offers.length || offers.some(isOwn)) return alike
    const holders = offers.map(({ holder }) => holder.name).join(', ')
    throw new AreError(
      'conflict',
      `${holders} hold different files as ${name}@${best}. Choose one with --from PEER.`,
    )
  }

  private async download(
    { copy, holder }: Offered,
    file: string,
    signal?: AbortSignal,
  ): Promise<void> {
    const { name, integrity, sizeBytes } = copy
    for (let offset = 0; offset < sizeBytes; ) {
      signal?.throwIfAborted()
      const { bytes } = await this.core.calls.call(holder.key, readTarball, {
        name,
        integrity,
        offset,
      })
      await appendFile(file, bytes)
      // A copy that is cut short fails its hash check.
      if (bytes.length === 0) return
      offset += bytes.length
    }
  }
}

function notFound(name: string, range: string, versions: string[], silent: Member[]): AreError {
  const absent =
    silent.length > 0 ? ` Not reachable: ${silent.map(peer => peer.name).join(', ')}.` : ''
  const message =
    versions.length > 0
      ? `No peer has a version of ${name} that fits ${range}. They have ${versions.join(', ')}.`
      : `No peer has ${name}. \`are search\` finds packages by words, and \`are add\` adds one.`
  return new AreError('not-found', message + absent)
}
