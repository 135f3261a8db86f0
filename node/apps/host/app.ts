import { defineApp } from '../app.ts'
import { filesService } from './files/service.ts'
import { operations, shareWarnings } from './operations.ts'
import { HostedService } from './operator/hosted-service.ts'
import { addOperatorServices } from './operator/naming.ts'
import { resourcesService } from './resources.ts'
import { type HostSettings, settings } from './settings.ts'

export const host = defineApp({
  name: 'host',
  operations,
  settings,
  async prepare(options, { scratch, log, onStop }) {
    const hosted: HostedService[] = []
    for (const file of options.services ?? []) {
      const service = await HostedService.load(file, scratch, log)
      onStop(() => service.stop())
      hosted.push(service)
    }
    return hosted
  },
  open(host, _, hosted) {
    const { log } = host
    const secrets = { folder: host.folder, files: host.secrets }
    const shares = (): HostSettings['shares'] => host.settings.current.shares
    return {
      parts: { host },
      services: {
        resources: resourcesService(host),
        files: filesService({ here: host.members.self.name, shares, secrets, log }),
      },
      extendServices: services => addOperatorServices(hosted, services, log),
      warnings: () => shareWarnings({ host }),
    }
  },
})
