import { fipa } from './fipa/app.ts'
import { fleet } from './fleet/app.ts'
import { host } from './host/app.ts'
import { knowledge } from './knowledge/app.ts'
import { middle } from './middle/app.ts'
import { mining } from './mining/app.ts'
import { packages } from './packages/app.ts'
import { workflow } from './workflow/app.ts'

/** A peer's applications, each after those that it needs. */
// biome-ignore format: one line each, so that removing one is removing a line.
export const apps = [
  host,
  fleet,
  packages,
  mining,
  middle,
  knowledge,
  workflow,
  fipa,
] as const
