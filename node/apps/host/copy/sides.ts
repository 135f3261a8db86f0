// Opens one side of a copy, once the asker's rights there are checked.

import { mkdir, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { getSystemErrorMap } from 'node:util'
import { grants, whyLevel } from '../../../../agents/formats/levels.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError, hasCode } from '../../../errors.ts'
import { union } from '../../../kernel/persistence/visited.ts'
import { levelFor } from '../../../kernel/security/access.ts'
import { trustIn } from '../../../kernel/security/trust.ts'
import type { Caller } from '../../../kernel/turns/services.ts'
import type { AppHost } from '../../app-host.ts'
import { Confinement } from '../files/confinement.ts'
import type { SharedFolders } from '../files/shared-folders.ts'
import { WritableShare } from '../files/writing.ts'
import type { Asker } from './messages.ts'

interface Side<Share> {
  share: Share
  names: string[]
  /** Runs a short piece of work on the disk, unless the asker has lost the right to it. */
  queued<T>(work: () => Promise<T>): Promise<T>
  /** Words an error about that file for the asker. */
  explain(error: unknown, names: string[]): unknown
}

export type Source = Side<Confinement>
export type Target = Side<WritableShare> & { signal: AbortSignal }

/** The side is open until the work is done. */
export type Opener<Opened> = <T>(work: (side: Opened) => Promise<T>) => Promise<T>

export interface Request {
  asker: Asker
  share: string
  path: string
}

export class Sides {
  constructor(
    private readonly host: AppHost,
    private readonly folders: SharedFolders,
  ) {}

  /** `from` is the peer that speaks for the asker. */
  sharedSource({ asker, share: name, path }: Request, from: PublicKey): Opener<Source> {
    const { folders } = this
    const callerNow = (): Caller => this.admit(asker, from, 'read', 'guest')
    return async work => {
      const caller = callerNow()
      const folder = folders.folderOf(name, caller)
      const queued: Source['queued'] = async piece => {
        if (folders.folderOf(name, callerNow()) === folder) return folders.queued(caller, piece)
        throw new AreError('conflict', `The share ${name} is now another folder. Copy it again.`)
      }
      const explain: Source['explain'] = (error, names) =>
        isOfSystem(error) ? folders.explain(error, [name, names.join('/'), caller]) : error
      const { value } = await folders.open([name, path, caller], (share, names) =>
        settled(work({ share, names, queued, explain })),
      )
      return value()
    }
  }

  sharedTarget(request: Request, from: PublicKey, cancelled: AbortSignal): Opener<Target> {
    const { folders } = this
    const { asker, share: name, path } = request
    return async work => {
      const caller = this.admit(asker, from, 'write', 'member')
      const queued: Target['queued'] = piece => folders.queued(caller, piece)
      const explain: Target['explain'] = (error, names) =>
        isOfSystem(error)
          ? folders.explain(error, [name, names.join('/'), caller], 'change')
          : error
      const terms = { verb: 'copies to', signal: cancelled }
      const { value } = await folders.change([name, path, caller], terms, (share, names, signal) =>
        settled(work({ share, names, queued, explain, signal })),
      )
      return value()
    }
  }

  localSource(path: string): Opener<Source> {
    return work =>
      withPath(path, async () => {
        const real = await realpath(path)
        const isFolder = (await stat(real)).isDirectory()
        return this.local(isFolder ? real : dirname(real), isFolder ? [] : [basename(real)], work)
      })
  }

  /** Its folders are made as needed. A link on the way to it is the user's own, and is followed. */
  localTarget(path: string, signal: AbortSignal): Opener<Target> {
    return work =>
      withPath(path, async () => {
        const real = await realpath(path).catch(() => path)
        const isFolder = (await stat(real).catch(() => undefined))?.isDirectory()
        if (!isFolder) await mkdir(dirname(real), { recursive: true })
        return this.local(isFolder ? real : dirname(real), isFolder ? [] : [basename(real)], side =>
          work({
            ...side,
            share: new WritableShare(side.share, [], this.folders.partials),
            signal,
          }),
        )
      })
  }

  /** Confined like a share, since the other peer chooses the names below it. */
  private async local<T>(
    folder: string,
    names: string[],
    work: (side: Source) => Promise<T>,
  ): Promise<T> {
    const share = await Confinement.of(folder, {
      folder: this.host.folder,
      files: this.host.secrets,
    })
    if (!share?.holds(await realpath(folder))) {
      const message = `${folder} belongs to the peer or the system, and is never copied. For the home, use \`are backup\`.`
      throw new AreError('forbidden', message)
    }
    const explain: Source['explain'] = (error, names) => localError(error, join(folder, ...names))
    try {
      return await work({ share, names, queued: piece => piece(), explain })
    } finally {
      await share.close()
    }
  }

  /** Holds the asker to the rules that it would meet if it came here and called `files`. */
  private admit(asker: Asker, from: PublicKey, method: string, own: Level): Caller {
    const { host } = this
    const { agent, owner } = asker
    const { self } = host.members
    const visited = union(asker.visited, [from])
    const caller = { agent, owner, visited, bundle: '', ...trustIn(host, owner, visited) }
    const needs = [levelFor(host.policy, 'files', method, own)]
    if (from !== self.key) needs.push(host.policy.access.arrive)
    const lacking = needs.find(level => !grants(caller.level, level))
    if (!lacking) return caller
    const message = `To ${method} files needs the level ${lacking}, and ${whyLevel(agent, caller, self.name)}.`
    throw new AreError('forbidden', message)
  }
}

/** Carries an outcome past `SharedFolders`, which would blame any error on this peer's disk. */
function settled<T>(work: Promise<T>): Promise<{ value(): Promise<T> }> {
  const outcome = (): { value(): Promise<T> } => ({ value: () => work })
  return work.then(outcome, outcome)
}

function isOfSystem(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error
}

function withPath<T>(path: string, work: () => Promise<T>): Promise<T> {
  return work().catch(error => {
    throw localError(error, path)
  })
}

function localError(error: unknown, path: string): unknown {
  if (!isOfSystem(error)) return error
  if (hasCode(error, 'ENOENT')) return new AreError('not-found', `${path} does not exist.`)
  const [, reason = error.code] = getSystemErrorMap().get(error.errno ?? 0) ?? []
  return new AreError(hasCode(error, 'ENOSPC') ? 'disk' : 'invalid', `${path}: ${reason}.`)
}

/** Runs work on one file or folder of a side. */
export async function about<T>(
  side: Pick<Source, 'explain'>,
  names: string[],
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work()
  } catch (error) {
    throw side.explain(error, names)
  }
}
