import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import { instanceNamed, oneOf } from '../naming.ts'
import type { Run, Version } from '../record/run.ts'
import { versionView } from '../views/parts.ts'
import { nameInput, reading } from './call.ts'
import { oneInstance } from './instances.ts'

export const listVersions = reading(oneInstance, ({ instance }, workflow) => {
  const run = instanceNamed(workflow.records, instance)
  return [...run.versions.values()].flat().map(it => versionView(workflow, run, it))
})

export const oneVersion = oneInstance.extend({
  deliverable: nameInput,
  version: z.int().positive().optional(),
})

/** The latest that counted, unless a number is given or none did. */
export function versionNamed(run: Run, given: string, number?: number): Version {
  const names = run.definition.deliverables.map(it => it.name)
  const deliverable = oneOf(given, names, `deliverable of ${run.start.title}`)
  const versions = run.versions.get(deliverable) ?? []
  const latest = versions.findLast(it => !it.void) ?? versions.at(-1)
  const version = number === undefined ? latest : versions[number - 1]
  if (version) return version
  const had = versions.length > 0 ? `versions up to ${versions.length}` : 'no version yet'
  throw new AreError('not-found', `${deliverable} has ${had}.`)
}
