import { resolve } from 'node:path'
import { AreError, messageOf } from '../../../errors.ts'
import type { PeerOptions } from '../../../peer-options.ts'
import type { AppHome } from '../../app-host.ts'
import type { HostSettings } from '../settings.ts'
import { HostedService } from './hosted-service.ts'
import { checkName } from './naming.ts'

export interface OperatorServices {
  hosted: HostedService[]
  /** Why each of the remembered files did not load. */
  failures: Map<string, string>
}

/**
 * Loads the services that are given now, and then those of earlier starts. One that is given must
 * load. A remembered one that fails must not keep a peer from starting at boot, and stays remembered.
 */
export async function loadServices(
  options: PeerOptions,
  { scratch, log, settings, onStop }: AppHome<HostSettings>,
): Promise<OperatorServices> {
  const remembered = settings.current.services
  const forgotten = (options.forgetServices ?? []).map(file => resolve(file))
  const unknown = forgotten.find(file => !remembered.includes(file))
  if (unknown !== undefined) {
    const message = `${unknown} is not a service of this peer. It has: ${remembered.join(', ') || 'none'}.`
    throw new AreError('not-found', message)
  }
  const given = new Set(options.services?.map(file => resolve(file)))
  const files = new Set([...given, ...remembered.filter(file => !forgotten.includes(file))])
  const hosted: HostedService[] = []
  const failures = new Map<string, string>()
  for (const file of files) {
    let service: HostedService | undefined
    try {
      service = await HostedService.load(file, scratch, log)
      const { name } = service
      const isReplaced = hosted.some(other => other.name === name && given.has(other.file))
      if (isReplaced && !given.has(file)) {
        service.stop()
        files.delete(file)
        continue
      }
      checkName(service, hosted)
      hosted.push(service)
      onStop(() => service?.stop())
    } catch (error) {
      service?.stop()
      if (given.has(file)) throw error
      failures.set(file, messageOf(error))
      log.warn({ service: file }, messageOf(error))
    }
  }
  if (files.size !== remembered.length || remembered.some(file => !files.has(file)))
    await settings.edit([['services'], [...files]])
  return { hosted, failures }
}

export function serviceWarnings(
  listed: string[],
  { hosted, failures }: OperatorServices,
): string[] {
  return listed
    .filter(file => !hosted.some(service => service.file === file))
    .map(file =>
      failures.has(file)
        ? `${failures.get(file)} Restart the peer once it is mended, or with --forget-service ${file}.`
        : `The service ${file} is loaded at the peer's next start.`,
    )
}
