import { builtInAgents, defineApp } from '../app.ts'
import { packages } from '../packages/app.ts'
import { packageWriter } from './composer/output/writer.ts'
import { composerService } from './composer/service.ts'
import { domains, teach, unteach } from './operations/domains.ts'
import { minePackage, mineSource } from './operations/download.ts'
import {
  accept,
  forget,
  history,
  mine,
  mineAnswer,
  mineCancel,
  mineResult,
  reject,
} from './operations/mining.ts'
import { cancelTask, tasks } from './operations/tasks.ts'
import { openMining } from './services.ts'
import { settings } from './settings.ts'

export const mining = defineApp({
  name: 'mining',
  needs: { packages },
  operations: {
    ...{
      mine,
      'mine-result': mineResult,
      'mine-answer': mineAnswer,
      'mine-package': minePackage,
      'mine-source': mineSource,
    },
    ...{ 'mine-cancel': mineCancel, 'task-cancel': cancelTask },
    ...{ history, accept, reject, forget, tasks, domains, teach, unteach },
  },
  settings,
  agents: builtInAgents('mining', 'when-sought', [
    'UIAgent',
    'TMAgent',
    'TAAgent',
    'DKAgent',
    'CRAgent',
    'CVAgent',
  ]),
  open(host, { packages }) {
    const { warehouse, sandboxes, catalogue } = packages
    // A task searches in the name of this peer's owner, and tells its asker what it has found.
    const isClosed = (): boolean => !catalogue.maySeeAll(host.settings.current.mining.level)
    const mining = openMining(host, packages, () => ({
      ...host.settings.current.mining,
      ...(isClosed() && { level: 'member' }),
    }))
    return {
      parts: { host, mining, packageWriter: packageWriter(host, warehouse, sandboxes) },
      services: { composer: composerService(host, packages), ...mining.services },
      warnings: () =>
        isClosed()
          ? ["mining.level lets no guest in, since a task could show the team's packages."]
          : [],
    }
  },
})
