import { Option } from 'commander'
import { type AppCommands, commandNamed, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addClaimCommand } from './claims.ts'
import { addDemoCommand } from './demo.ts'
import { notes } from './notes.ts'
import { addNpmConfigCommand } from './npm-config.ts'
import { addReservationCommands } from './reservations.ts'
import { addSearchCommands } from './search.ts'
import { addSourceCommands } from './sources.ts'
import { addUpkeepCommands } from './upkeep.ts'
import { addWarehouseCommands } from './warehouse.ts'

export const packagesCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.peers)
    addDemoCommand(program, session)
    program.commandsGroup('Warehouse:')
    addWarehouseCommands(program, session)
    addSearchCommands(program, session)
    addSourceCommands(program, session)
    addUpkeepCommands(program, session)
    addClaimCommand(program, session)
    addReservationCommands(program, session)
    addNpmConfigCommand(program, session)
    commandNamed(program, 'up')
      .option('--upstream <url>', 'an npm registry for what no peer has (default: none)')
      .addOption(new Option('--no-upstream', 'forget the upstream').preset(''))
  },
  firstSteps: [
    'are search WORDS         find functions in the packages of all peers',
    'are demo                 see three peers at work on this machine',
  ],
  status: ({ packages }) => [['packages', packages]],
}
