import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { basename, join, parse } from 'node:path'
import { nameKey } from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import type { Tool } from '../../../../agents/apps/workflow/formats/views.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import type { Run, Version } from '../record/run.ts'
import type { WorkItem } from '../views/work-items.ts'
import { safeFileName } from './file-name.ts'
import type { FileStore } from './file-store.ts'
import { checkSize, type Upload } from './uploads.ts'

/** Working copies for a person's tools. A tool never gets the stored file, which it could change. */
export class Workbench {
  constructor(
    private readonly folder: string,
    private readonly fileStore: FileStore,
  ) {}

  /** Returns the paths of a work item's inputs and then of its drafts. No edit is overwritten. */
  async layOut(item: WorkItem): Promise<string[]> {
    const { run, task, inputs } = item
    const paths: string[] = []
    for (const input of inputs.filter(it => !task.step.provides.includes(it.deliverable))) {
      const folder = join(this.folder, run.instance, 'read', input.hash.slice(0, 16))
      paths.push(await this.copy(run, input, join(folder, input.name)))
    }
    for (const deliverable of task.step.provides) {
      const base = baseOf(item, deliverable)
      paths.push(await this.copy(run, base, this.draftPath(item, deliverable)))
    }
    return paths
  }

  /** What the person has saved for a deliverable since `layOut`. A tool may add an extension. */
  async draftOf(item: WorkItem, deliverable: string): Promise<Upload | undefined> {
    const { dir, name } = parse(this.draftPath(item, deliverable))
    const saved: Upload[] = []
    for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
      if (!entry.isFile() || parse(entry.name).name !== name || /(~|\.bak)$/.test(entry.name))
        continue
      const path = join(dir, entry.name)
      checkSize(path, (await stat(path)).size)
      const bytes = await readFile(path)
      if (bytes.length > 0 && hashOf(bytes) !== baseOf(item, deliverable)?.hash)
        saved.push({ deliverable, name: basename(path), bytes })
    }
    if (saved.length <= 1) return saved[0]
    throw new AreError('conflict', `${dir} has several drafts of ${deliverable}. Name the file.`)
  }

  forget(instance: string): Promise<void> {
    return rm(join(this.folder, instance), { recursive: true, force: true })
  }

  private draftPath(item: WorkItem, deliverable: string): string {
    const { run, task } = item
    const own = hashOf(JSON.stringify([task.step.name, task.round, nameKey(deliverable)]))
    const name = baseOf(item, deliverable)?.name ?? safeFileName(deliverable)
    return join(this.folder, run.instance, 'write', own.slice(0, 16), name)
  }

  private async copy(run: Run, version: Version | undefined, path: string): Promise<string> {
    const bytes = version ? await this.fileStore.read(run.instance, version.hash) : ''
    await mkdir(parse(path).dir, { recursive: true, mode: 0o700 })
    await writeFile(path, bytes, { flag: 'wx', mode: 0o600 }).catch(error => {
      if (!hasCode(error, 'EEXIST')) throw error
    })
    return path
  }
}

/** A draft begins as the input that it revises, or as what the task gave in an earlier round. */
export function baseOf({ run, task, inputs }: WorkItem, deliverable: string): Version | undefined {
  const earlier = run.versions.get(deliverable)?.findLast(it => it.step === task.step && !it.void)
  return inputs.find(input => input.deliverable === deliverable) ?? earlier
}

/** Resolves once the tool runs. It outlives the peer. */
export async function startTool({ command, args }: Tool, files: string[]): Promise<void> {
  try {
    const child = spawn(command, [...args, ...files], { detached: true, stdio: 'ignore' })
    child.unref()
    await once(child, 'spawn')
  } catch (error) {
    const message = `${command} cannot be started (${messageOf(error)}). Change it with \`are profile tool\`.`
    throw new AreError('not-found', message)
  }
}
