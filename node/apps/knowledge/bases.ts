import { basename } from 'node:path'
import pLimit from 'p-limit'
import type {
  KnowledgeBaseInfo,
  KnowledgeLoad,
} from '../../../agents/apps/knowledge/sdk/knowledge.ts'
import { grants } from '../../../agents/formats/levels.ts'
import type { Level } from '../../../agents/formats/message.ts'
import { AreError } from '../../errors.ts'
import { MiB } from '../../limits.ts'
import { withAnySignal } from '../../platform/abort.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { AppHost } from '../app-host.ts'
import { BaseFiles } from './base-files.ts'
import { knowledgeLimits } from './limits.ts'
import { buildInThread } from './loading/load-thread.ts'

export interface StoredBase extends KnowledgeBaseInfo {
  format: 1
  /** Of its newest layer. */
  file: string
  /** Of the other layers, oldest first. */
  olderFiles?: string[]
}

export const filesOf = ({ olderFiles = [], file }: StoredBase): string[] => [...olderFiles, file]

export const basesIn = (store: Store): Table<StoredBase> => new Table(store, 'knowledge-base')

export interface LoadReport {
  kb: string
  /** In the base, now. */
  triples: number
  added: number
  /** The OWL terms in this load whose meaning no query takes into account, if there are any. */
  notReasonedWith?: string[]
}

export function infoOf({ format, file, olderFiles, ...info }: StoredBase): KnowledgeBaseInfo {
  return info
}

/** The peer's knowledge bases. A load writes one new file, and one record switches to it. */
export class Bases {
  readonly files: BaseFiles
  private readonly table: Table<StoredBase>
  private readonly oneAtATime = pLimit(1)

  constructor(
    private readonly host: AppHost,
    folder: string,
    private readonly halted: AbortSignal,
    onDeleted: (path: string) => void,
  ) {
    this.table = basesIn(host.store)
    this.files = new BaseFiles(
      folder,
      async () => (await this.list()).flatMap(filesOf),
      work => host.tasks.detach(work),
      onDeleted,
    )
  }

  async list(level: Level = 'owner'): Promise<StoredBase[]> {
    const bases: StoredBase[] = []
    for await (const [, base] of this.table.entries()) {
      if (grants(level, base.level)) bases.push(base)
    }
    return bases
  }

  /** One that the level may not query is not told from one that does not exist. */
  async named(names: string[], level: Level = 'owner'): Promise<StoredBase[]> {
    const open = await this.list(level)
    return [...new Set(names)].map(name => {
      const base = open.find(other => other.name === name)
      if (base) return base
      const whose = level === 'owner' ? '' : ` for a ${level}`
      const known = open.length > 0 ? open.map(other => other.name).join(', ') : 'none'
      const message = `${this.host.members.self.name} has no knowledge base "${name}"${whose}. It has: ${known}.`
      throw new AreError('not-found', message)
    })
  }

  async load(
    name: string,
    load: KnowledgeLoad,
    signal: AbortSignal,
    onProgress?: (read: number) => void,
  ): Promise<LoadReport> {
    if (this.oneAtATime.pendingCount >= knowledgeLimits.waitingLoads)
      throw new AreError('conflict', 'Too many loads are waiting. Try again when some have ended.')
    return withAnySignal([signal, this.halted], either =>
      this.oneAtATime(() => this.files.hold(() => this.extend(name, load, either, onProgress))),
    )
  }

  pathsOf(base: StoredBase): string[] {
    return filesOf(base).map(file => this.files.pathOf(file))
  }

  setLevel(name: string, level: Level): void {
    const base = this.table.get(name)
    if (base) this.table.put(name, { ...base, level })
  }

  remove(name: string): void {
    this.table.delete(name)
    this.files.sweep()
  }

  private async extend(
    name: string,
    { files, text, baseIri, replace, level }: KnowledgeLoad,
    signal: AbortSignal,
    onProgress?: (read: number) => void,
  ): Promise<LoadReport> {
    signal.throwIfAborted()
    const others = (await this.list()).filter(base => base.name !== name)
    if (others.length >= knowledgeLimits.bases) throw full(`${knowledgeLimits.bases} bases`)
    const kept = replace ? undefined : this.table.get(name)
    const earlier = kept && { files: this.pathsOf(kept), prefixes: kept.prefixes }
    const {
      files: paths,
      notReasonedWith,
      ...built
    } = await this.files.create(out =>
      buildInThread({ name, files, text, baseIri, earlier, out }, signal, onProgress),
    )
    const totalBytes = others.reduce((sum, base) => sum + base.sizeBytes, built.sizeBytes)
    if (totalBytes > knowledgeLimits.totalBytes)
      throw full(`${knowledgeLimits.totalBytes / MiB} MiB`)
    const present = this.table.get(name)
    if (kept && !present)
      throw new AreError('conflict', `"${name}" was removed during the load. Nothing was loaded.`)
    if (built.triples === 0 && present && present.triples > 0) {
      const message = `The files hold no triples, so "${name}" was not replaced. \`are kb remove\` deletes a base.`
      throw new AreError('invalid', message)
    }
    signal.throwIfAborted()
    const layers = paths.map(path => basename(path))
    this.table.put(name, {
      ...built,
      file: layers.at(-1) as string,
      olderFiles: layers.slice(0, -1),
      format: 1,
      name,
      level: level ?? present?.level ?? 'member',
      loadedAt: Math.floor(this.host.clock.now()),
    })
    await this.host.store.durable()
    return {
      kb: name,
      triples: built.triples,
      added: built.triples - (kept?.triples ?? 0),
      ...(notReasonedWith.length > 0 && { notReasonedWith }),
    }
  }
}

function full(limit: string): AreError {
  return new AreError(
    'conflict',
    `A peer holds at most ${limit} of knowledge. Nothing was loaded. Make room with \`are kb remove\`.`,
  )
}
