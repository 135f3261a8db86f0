// An installed folder may have been patched or built, so it is taken as a pointer to its original.

import { isDeepStrictEqual } from 'node:util'
import { AreError } from '../../../errors.ts'
import type { LockedVersions } from '../lockfile/locked-versions.ts'
import type { Locked } from '../lockfile/lockfile.ts'
import { stockEach } from '../lockfile/stocking.ts'
import type { AddOptions, Taken } from '../warehouse/adding.ts'
import { idOf } from '../warehouse/component.ts'
import type { Source } from '../warehouse/discover.ts'
import { describe, type Manifest, readManifest } from '../warehouse/manifest.ts'
import { addOriginal, type FindingParts } from './finding.ts'
import { Project } from './project.ts'
import type { InstallRecords, ProjectRecords } from './records.ts'

export class InstalledPackages {
  private readonly projects = new WeakMap<ProjectRecords, Promise<Project>>()

  constructor(private readonly parts: FindingParts & { lockedVersions: LockedVersions }) {}

  /** Resolves with why not, if the original cannot be had. */
  async addOriginal(
    source: Source,
    all: InstallRecords,
    options: AddOptions,
  ): Promise<Taken | string> {
    const manifest = await readManifest(source.realPath)
    const { name, version } = describe(manifest)
    const records = await all.of([source.path, source.realPath])
    const locked = records.locked.get(idOf({ name, version }))
    options.onProject?.(records)
    const sought = {
      ...{ name, version, ...locked, isRecorded: locked !== undefined },
      // What comes from git or a file is often unpublished.
      isPrivate:
        manifest.private === true ||
        (!locked && records.lockfiles.some(it => it.reasons.has(name))),
      isIts: (other: Manifest) => isDeepStrictEqual(ownFields(other), ownFields(manifest)),
    }
    try {
      return await addOriginal(this.parts, sought, await this.projectOf(records, options), options)
    } catch (error) {
      const isLack = error instanceof AreError && ['not-found', 'invalid'].includes(error.code)
      if (!isLack) throw error
      return locked ? error.message : `${whyUnrecorded(name, records)} ${error.message}`
    }
  }

  /** Yarn fetches some packages that it does not install here. Returns warnings. */
  async addUninstalled(
    records: ProjectRecords,
    taken: Taken[],
    options: AddOptions,
  ): Promise<string[]> {
    const installed = new Set(taken.map(idOf))
    const isWanted = (it: Locked): boolean =>
      it.isAlwaysFetched === true && it.optional && !installed.has(idOf(it))
    const wanted = records.lockfiles[0]?.packages.filter(isWanted) ?? []
    if (wanted.length === 0) return []
    const project = await this.projectOf(records, options)
    const { signal, onProgress } = options
    const { missing } = await stockEach(this.parts, wanted, project, { signal, onProgress })
    if (missing.length === 0) return []
    return [
      `Yarn also fetches ${missing.map(idOf).join(', ')}, which are not installed here and were not found. \`are add --lockfile yarn.lock\` says why.`,
    ]
  }

  private projectOf(records: ProjectRecords, { env }: AddOptions): Promise<Project> {
    const known = this.projects.get(records)
    if (known) return known
    this.parts.lockedVersions.note(records.locked.values())
    const project = Project.open(records.folder, records.lockfiles[0]?.format, { env })
    this.projects.set(records, project)
    return project
  }
}

function whyUnrecorded(name: string, { lockfiles, faults }: ProjectRecords): string {
  const reasons = [...lockfiles.flatMap(lockfile => lockfile.reasons.get(name) ?? []), ...faults]
  return reasons[0] ?? 'No lockfile says where it came from.'
}

/** Old clients left their own notes in an installed package.json, and peers respell the version. */
function ownFields({ name: _, version: __, ...manifest }: Manifest): Manifest {
  return Object.fromEntries(Object.entries(manifest).filter(([key]) => !key.startsWith('_')))
}
