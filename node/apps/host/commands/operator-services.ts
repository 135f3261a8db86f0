// `--service`, of `are up` and `are autostart`.
import { existsSync } from 'node:fs'
import { type Command, Option } from 'commander'
import { commandNamed } from '../../../doors/cli/app-commands.ts'
import { absolute, repeated } from '../../../doors/cli/parsers.ts'
import { AreError } from '../../../errors.ts'

/** The flag names one file, and the peer's option lists them all. */
class ServiceOption extends Option {
  constructor(description: string) {
    super('--service <file>', description)
    this.argParser(repeated)
  }

  override attributeName(): string {
    return 'services'
  }
}

export function addServiceOptions(program: Command): void {
  commandNamed(program, 'up').addOption(
    new ServiceOption('offer agents a service of your own; may be repeated'),
  )
  commandNamed(program, 'autostart').addOption(
    new ServiceOption('as for `are up`, which does not remember it'),
  )
}

export function serviceFlags(autostart: Command): string[] {
  const { services, print } = autostart.opts<{ services?: string[]; print?: boolean }>()
  const missing = print ? undefined : services?.find(file => !existsSync(file))
  if (missing !== undefined)
    throw new AreError('not-found', `${missing} does not exist. Give --service a service's file.`)
  return absolute(services).flatMap(file => ['--service', file])
}
