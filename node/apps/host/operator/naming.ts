import { AreError } from '../../../errors.ts'
import { displacedName, type HostService } from '../../../kernel/turns/services.ts'
import type { Log } from '../../../platform/log.ts'
import type { HostedService } from './hosted-service.ts'

/** The first release left every other name free, so this list must never grow. */
const reservedNames = ['warehouse', 'trial', 'directory', 'sifting', 'resources', 'files']

export function checkName({ file, name }: HostedService, others: HostedService[]): void {
  const taken = [...reservedNames, ...others.map(other => other.name)]
  if (!taken.includes(name)) return
  const message = `The service ${file} is named "${name}", and that name is taken. Choose one other than ${taken.join(', ')}.`
  throw new AreError('conflict', message)
}

/** Call it once all built-in services are there. One that is not reserved gives up its name. */
export function addOperatorServices(
  hosted: HostedService[],
  services: Map<string, HostService>,
  log: Log,
): void {
  const wanted = new Set(hosted.map(service => service.name))
  for (const [name, builtIn] of [...services]) {
    if (!wanted.has(name) || reservedNames.includes(name)) continue
    services.delete(name)
    services.set(displacedName(name), builtIn)
    log.warn(
      {},
      `Your service "${name}" has the name of a built-in one, which is "${displacedName(name)}" at this peer. Agents that expect the built-in one get yours, unless you rename it.`,
    )
  }
  for (const service of hosted) service.addTo(services)
}
