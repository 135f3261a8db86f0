import { join } from 'node:path'
import { builtInAgents, defineApp } from '../app.ts'
import { damagedBases } from './check-files.ts'
import { Knowledge } from './knowledge.ts'
import { operations } from './operations.ts'
import { knowledgeService } from './service.ts'

const folder = 'knowledge'

export const knowledge = defineApp({
  name: 'knowledge',
  operations,
  agents: builtInAgents('knowledge', 'when-sought', ['QueryAgent']),
  backedUp: [folder],
  checkFiles: (home, store) => damagedBases(join(home, folder), store),
  open(host) {
    const knowledge = new Knowledge(host, join(host.folder, folder), host.halted)
    return {
      parts: { host, knowledge },
      services: { knowledge: knowledgeService(host, knowledge) },
      holdFiles: work => knowledge.bases.files.hold(work),
    }
  },
})
