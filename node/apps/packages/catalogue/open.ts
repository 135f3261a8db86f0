import type { AppFinding } from '../../app.ts'
import { teamGate } from './admission.ts'
import { Changes } from './changes.ts'
import { Copies } from './copies.ts'
import { findingsOf } from './findings.ts'
import { Inheritance } from './inheritance.ts'
import type { CatalogueParts } from './parts.ts'
import { Publishing } from './publishing.ts'
import { Repair } from './repair.ts'
import { followCatalogue } from './shelving.ts'

/** The work on the team's packages. To publish is to add: the warehouse passes those on. */
export interface TeamPackages {
  changes: Changes
  findings(): AppFinding[]
}

export async function openTeamPackages(parts: CatalogueParts): Promise<TeamPackages> {
  const copies = new Copies(parts)
  followCatalogue(parts)
  const inheritance = await Inheritance.open(parts)
  parts.warehouse.useGate(teamGate(parts, new Publishing(parts, copies), inheritance))
  new Repair(parts, copies)
  return {
    changes: new Changes(parts, inheritance),
    findings: () => findingsOf(parts, copies, inheritance),
  }
}
