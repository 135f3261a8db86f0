import { defineApp } from '../app.ts'
import { filesService } from './files/service.ts'
import { operations, shareWarnings } from './operations.ts'
import { addOperatorServices } from './operator/naming.ts'
import { loadServices, serviceWarnings } from './operator/remembered.ts'
import { resourcesService } from './resources.ts'
import { type HostSettings, settings } from './settings.ts'

export const host = defineApp({
  name: 'host',
  operations,
  settings,
  prepare: loadServices,
  open(host, _, own) {
    const { log } = host
    const secrets = { folder: host.folder, files: host.secrets }
    const shares = (): HostSettings['shares'] => host.settings.current.shares
    return {
      parts: { host },
      services: {
        resources: resourcesService(host),
        files: filesService({ here: host.members.self.name, shares, secrets, log }),
      },
      extendServices: services => addOperatorServices(own.hosted, services, log),
      warnings: async () => [
        ...(await shareWarnings({ host })),
        ...serviceWarnings(host.settings.current.services, own),
      ],
    }
  },
})
