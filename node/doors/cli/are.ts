#!/usr/bin/env node
import { CommanderError } from 'commander'
import { hasCode, messageOf } from '../../errors.ts'
import { program, session } from './program.ts'
import { exitCodes } from './session.ts'
import { note, noteColours, safe } from './terminal.ts'

// A reader such as `head` may leave early. A peer goes on without its reader; other commands are done.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', error => {
    if (!hasCode(error, 'EPIPE')) throw error
    if (program.args[0] !== 'up' && program.args[0] !== 'demo') process.exit()
  })
}

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? exitCodes.done : exitCodes.usage
  } else {
    // What the system refuses, such as a folder, is the user's to mend. Anything else is our fault.
    // The name tells, since the parts that are imported late have their own copy of the class.
    const isExpected = error instanceof Error && (error.name === 'AreError' || 'syscall' in error)
    const message = isExpected ? messageOf(error) : String((error as Error).stack ?? error)
    note(`${noteColours.red('error:')} ${safe(message)}`)
    session.print({ ...session.subject, error: messageOf(error) }, () => {})
    process.exitCode = exitCodes.failed
  }
}
