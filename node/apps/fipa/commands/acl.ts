import { type Command, Option } from 'commander'
import type { Session } from '../../../doors/cli/session.ts'
import { safe, say, showValue } from '../../../doors/cli/terminal.ts'
import type { Conversion } from '../acl/convert.ts'

const formats = ['json', 'fipa', 'xml', 'kqml']

export function addAclCommands(program: Command, session: Session): void {
  program
    .command('acl')
    .description('work with FIPA ACL and KQML messages')
    .command('convert')
    .description('print a message in another form; needs no peer')
    .argument('<file>', 'a file with one message, or - for standard input')
    .addOption(new Option('--to <format>', 'the form to print').choices(formats).default('json'))
    .addOption(
      new Option(
        '--from <format>',
        "the file's form (default: by its first character; kqml if it is named .kqml)",
      ).choices(formats),
    )
    .option('--charset <name>', "the file's charset, UTF-8 or ISO-8859-1", 'UTF-8')
    .action(async (file: string, conversion: Conversion) => {
      const { convertFile } = await import('../acl/convert.ts')
      const converted = await convertFile(file, conversion)
      if (typeof converted !== 'string') session.print(converted, showValue)
      else {
        // These forms have no escape for a control code, so a pipe gets the exact text.
        const shown = process.stdout.isTTY ? safe(converted) : converted
        session.print({ format: conversion.to, text: converted }, () => say(shown))
      }
    })
}
