import { Command, Help } from 'commander'
import { addAclCommands } from '../../apps/fipa/commands/acl.ts'
import { addGroupsCommand } from '../../apps/fleet/commands/groups.ts'
import { addScheduleCommands } from '../../apps/fleet/commands/schedules.ts'
import { addKbCommands } from '../../apps/knowledge/commands/kb.ts'
import { addQueryCommand } from '../../apps/knowledge/commands/query.ts'
import { addServiceCommands } from '../../apps/middle/commands/services.ts'
import { addDomainCommands } from '../../apps/mining/commands/domains.ts'
import { addMiningCommands } from '../../apps/mining/commands/mining.ts'
import { addNpmConfigCommand } from '../../apps/packages/commands/npm-config.ts'
import { addReservationCommands } from '../../apps/packages/commands/reservations.ts'
import { addSearchCommands } from '../../apps/packages/commands/search.ts'
import { addUpkeepCommands } from '../../apps/packages/commands/upkeep.ts'
import { addWarehouseCommands } from '../../apps/packages/commands/warehouse.ts'
import { addTaclCommand } from '../../apps/workflow/commands/tacl.ts'
import { addWorkflowCommands } from '../../apps/workflow/commands/workflow.ts'
import { release } from '../../release.ts'
import { addAgentCommands } from './commands/agents.ts'
import { addConfigCommands } from './commands/config.ts'
import { addConsoleCommands } from './commands/console.ts'
import { addDemoCommand } from './commands/demo.ts'
import { addManagementCommands } from './commands/management.ts'
import { addMembershipCommands } from './commands/membership.ts'
import { addNewCommand } from './commands/new.ts'
import { addPeerCommands } from './commands/peer.ts'
import { addRecordCommands } from './commands/records.ts'
import { addRunCommand } from './commands/run.ts'
import { addSecurityCommands } from './commands/security.ts'
import { addUpCommand } from './commands/up.ts'
import { addUpgradeCommand } from './commands/upgrade.ts'
import { Session } from './session.ts'
import { safe } from './terminal.ts'

const firstSteps = `
To begin:
  are demo                   see three peers at work on this machine
  are up --detach            start this machine's peer
  are new first              write a project with an agent
  are run first/agent.ts     launch it

\`are COMMAND --help\` shows a command's arguments and options.`

export const program = new Command('are')
  .description('A peer-to-peer network of mobile agents: write a class, send it anywhere.')
  .version(release)
  .option('--home <dir>', "the peer's folder (default: ARE_HOME, or ~/.are)")
  .option('--json', 'print one JSON value on standard output')
  .configureHelp({
    showGlobalOptions: true,
    // The long first list has room for a line each only without the arguments.
    subcommandTerm: command =>
      command.parent?.parent ? new Help().subcommandTerm(command) : command.name(),
  })
  .addHelpText('after', firstSteps)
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
program.commandsGroup('Settings and security:')
addConfigCommands(program, session)
addSecurityCommands(program, session)
program.commandsGroup('Agents:')
addNewCommand(program, session)
addRunCommand(program, session)
addAgentCommands(program, session)
addRecordCommands(program, session)
program.commandsGroup('Managing agents:')
addManagementCommands(program, session)
addUpgradeCommand(program, session)
addScheduleCommands(program, session)
addGroupsCommand(program, session)
program.commandsGroup('Warehouse:')
addWarehouseCommands(program, session)
addSearchCommands(program, session)
addUpkeepCommands(program, session)
addReservationCommands(program, session)
addNpmConfigCommand(program, session)
program.commandsGroup('Messages and knowledge:')
addServiceCommands(program, session)
addAclCommands(program, session)
addKbCommands(program, session)
addQueryCommand(program, session)
addTaclCommand(program, session)
program.commandsGroup('Program mining:')
addMiningCommands(program, session)
addDomainCommands(program, session)
program.commandsGroup('Workflow:')
addWorkflowCommands(program, session)
