import type { AppCommands } from '../doors/cli/app-commands.ts'
import { fipaCommands } from './fipa/commands/index.ts'
import { fleetCommands } from './fleet/commands/index.ts'
import { hostCommands } from './host/commands/index.ts'
import { knowledgeCommands } from './knowledge/commands/index.ts'
import { middleCommands } from './middle/commands/index.ts'
import { miningCommands } from './mining/commands/index.ts'
import { packagesCommands } from './packages/commands/index.ts'
import { workflowCommands } from './workflow/commands/index.ts'

/** In the order of `are --help`. */
export const appCommands: AppCommands[] = [
  hostCommands,
  fleetCommands,
  packagesCommands,
  middleCommands,
  fipaCommands,
  knowledgeCommands,
  miningCommands,
  workflowCommands,
]
