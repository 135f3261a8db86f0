import { distFile } from '../../platform/sandbox/dist-file.ts'
import { defineApp } from '../app.ts'
import { hostService } from './abilities/service.ts'
import { Watchdog } from './abilities/watchdog.ts'
import { Copier } from './copy/copier.ts'
import { copyMethod, cp } from './copy/doors.ts'
import { PartialFiles } from './files/partials.ts'
import { filesService } from './files/service.ts'
import { SharedFolders } from './files/shared-folders.ts'
import { Grants } from './grants/grants.ts'
import { allowInviter, checkAllowOption } from './grants/joining.ts'
import { grantAuditor, grantsIn } from './grants/listing.ts'
import { nativeEngine } from './native/engine.ts'
import { operations, shareWarnings } from './operations.ts'
import { addOperatorServices } from './operator/naming.ts'
import { loadServices, serviceWarnings } from './operator/remembered.ts'
import { resourcesService } from './resources.ts'
import { settings } from './settings.ts'

export const host = defineApp({
  name: 'host',
  operations: { ...operations, cp },
  settings,
  async prepare(options, home) {
    checkAllowOption(options)
    return { options, own: await loadServices(options, home) }
  },
  async open(host, _, { options, own }) {
    const { log, members, settings } = host
    const grants = new Grants(host)
    const auditGrants = grantAuditor(host)
    await allowInviter(host, options)
    host.management.hooks.membersChanged.on(() => grants.enforce())
    const watchdog = new Watchdog(log)
    host.onStop(() => watchdog.stop())
    const secrets = { folder: host.folder, files: host.secrets }
    const sharing = {
      ...{ here: members.self.name, grants, log },
      shares: () => settings.current.shares,
      secrets,
      code: () => [
        ...[process.execPath, distFile(''), distFile('../node_modules')],
        ...settings.current.services,
      ],
    }
    const folders = new SharedFolders(sharing, new PartialFiles(host))
    const copier = await Copier.open(host, folders)
    const files = filesService(folders)
    host.setNativeEngine(
      nativeEngine({ log, audit: host.audit, grants, watchdog, folders, files, secrets }),
    )
    return {
      parts: { host, grants, folders, copier },
      services: {
        resources: resourcesService(host),
        files: { ...files, copy: copyMethod(copier) },
        host: hostService(grants, watchdog),
      },
      extendServices: services => addOperatorServices(own.hosted, services, log),
      settingsChanged() {
        auditGrants()
        grants.enforce()
      },
      grants: () => grantsIn(settings.current, members),
      warnings: async () => [
        ...(await shareWarnings({ host })),
        ...serviceWarnings(settings.current.services, own),
      ],
    }
  },
})
