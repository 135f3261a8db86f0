// `--service`, of `are up` and `are autostart`.

import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { commandNamed } from '../../../doors/cli/app-commands.ts'
import { repeated } from '../../../doors/cli/parsers.ts'
import { AreError } from '../../../errors.ts'
import type { PeerOptions } from '../../../peer-options.ts'

/** The flag names one file, and the peer's option lists them all. */
class FilesOption extends Option {
  constructor(
    flags: string,
    private readonly option: keyof PeerOptions,
    description: string,
  ) {
    super(flags, description)
    // Resolved here, since the peer works in its home.
    this.argParser((file, earlier?: string[]) => repeated(resolve(file), earlier))
  }

  override attributeName(): string {
    return this.option
  }
}

export function addServiceOptions(program: Command): void {
  const service = (description: string): Option =>
    new FilesOption('--service <file>', 'services', description)
  commandNamed(program, 'up')
    .addOption(service('offer agents a service of your own, from now on; may be repeated'))
    .addOption(
      new FilesOption('--forget-service <file>', 'forgetServices', 'no longer offer that service'),
    )
  commandNamed(program, 'autostart').addOption(service('as for `are up`, at each boot'))
}

export function serviceFlags(autostart: Command): string[] {
  const { services, print } = autostart.opts<{ services?: string[]; print?: boolean }>()
  const missing = print ? undefined : services?.find(file => !existsSync(file))
  if (missing !== undefined)
    throw new AreError('not-found', `${missing} does not exist. Give --service a service's file.`)
  return (services ?? []).flatMap(file => ['--service', file])
}
