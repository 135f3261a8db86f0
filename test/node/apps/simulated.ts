import { hostForApps } from '../../../node/host-for-apps.ts'

/** Opens an application on a simulated peer, and returns its parts. */
export function openOn(core, app, folder = '') {
  const { store, clock, log } = core
  const host = hostForApps(core, { store, clock, log, folder } as any, {} as any)
  const { parts, services } = app.open(host)
  for (const [name, service] of Object.entries(services)) core.services.set(name, service)
  return parts
}
