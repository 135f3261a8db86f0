import { Command } from 'commander'
import { release } from '../../release.ts'
import { addAclCommands } from './commands/acl.ts'
import { addAgentCommands } from './commands/agents.ts'
import { addConfigCommands } from './commands/config.ts'
import { addConsoleCommands } from './commands/console.ts'
import { addDemoCommand } from './commands/demo.ts'
import { addDomainCommands } from './commands/domains.ts'
import { addGroupsCommand } from './commands/groups.ts'
import { addKbCommands } from './commands/kb.ts'
import { addManagementCommands } from './commands/management.ts'
import { addMembershipCommands } from './commands/membership.ts'
import { addMiningCommands } from './commands/mining.ts'
import { addNewCommand } from './commands/new.ts'
import { addNpmConfigCommand } from './commands/npm-config.ts'
import { addPeerCommands } from './commands/peer.ts'
import { addQueryCommand } from './commands/query.ts'
import { addRecordCommands } from './commands/records.ts'
import { addReservationCommands } from './commands/reservations.ts'
import { addRunCommand } from './commands/run.ts'
import { addScheduleCommands } from './commands/schedules.ts'
import { addSearchCommands } from './commands/search.ts'
import { addSecurityCommands } from './commands/security.ts'
import { addServiceCommands } from './commands/services.ts'
import { addTaclCommand } from './commands/tacl.ts'
import { addUpCommand } from './commands/up.ts'
import { addUpgradeCommand } from './commands/upgrade.ts'
import { addUpkeepCommands } from './commands/upkeep.ts'
import { addWarehouseCommands } from './commands/warehouse.ts'
import { addWorkflowCommands } from './commands/workflow.ts'
import { Session } from './session.ts'
import { safe } from './terminal.ts'

export const program = new Command('are')
  .description('A peer-to-peer network of mobile agents: write a class, send it anywhere.')
  .version(release)
  .option('--home <dir>', "the peer's folder (default: ARE_HOME, or ~/.are)")
  .option('--json', 'print one JSON value on standard output')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (text, write) => write(safe(text)) })
  .showHelpAfterError('Add --help to see how the command is used.')
  .exitOverride()

export const session = new Session(program)
program.commandsGroup('Peers:')
addUpCommand(program, session)
addPeerCommands(program, session)
addConsoleCommands(program, session)
addDemoCommand(program, session)
program.commandsGroup('Members:')
addMembershipCommands(program, session)
program.commandsGroup('Sharing and access:')
addConfigCommands(program, session)
program.commandsGroup('Agents:')
addNewCommand(program, session)
addRunCommand(program, session)
addAgentCommands(program, session)
addRecordCommands(program, session)
addManagementCommands(program, session)
addUpgradeCommand(program, session)
addScheduleCommands(program, session)
addGroupsCommand(program, session)
addServiceCommands(program, session)
addAclCommands(program, session)
program.commandsGroup('Security:')
addSecurityCommands(program, session)
program.commandsGroup('Warehouse:')
addWarehouseCommands(program, session)
addSearchCommands(program, session)
addUpkeepCommands(program, session)
addReservationCommands(program, session)
addNpmConfigCommand(program, session)
program.commandsGroup('Knowledge:')
addKbCommands(program, session)
addQueryCommand(program, session)
addTaclCommand(program, session)
program.commandsGroup('Program mining:')
addMiningCommands(program, session)
addDomainCommands(program, session)
program.commandsGroup('Workflow:')
addWorkflowCommands(program, session)
