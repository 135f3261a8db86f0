import { join } from 'node:path'
import { builtInAgents, defineApp } from '../app.ts'
import { causesOf } from './alerts/causes.ts'
import { damagedDeliverables } from './files/check-files.ts'
import { agendaOperations } from './operations/agenda.ts'
import { alertOperations } from './operations/alerts.ts'
import { tacl } from './operations/tacl.ts'
import { workflowOperations } from './operations/workflow.ts'
import { workflowServices } from './services.ts'
import { taclRoutes } from './tacl/route.ts'
import { taclService } from './tacl/service.ts'
import { liveFactsOf } from './views/facts.ts'
import { Workflow } from './workflow.ts'

declare module '../app.ts' {
  interface AppSubjects {
    workflow: true
  }
}

const deliverables = 'deliverables'

export const workflow = defineApp({
  name: 'workflow',
  operations: { tacl, ...workflowOperations, ...agendaOperations, ...alertOperations },
  agents: builtInAgents('workflow', 'when-sought', [
    'WorkflowAgent',
    'CommunicationAgent',
    'StorageAgent',
    'SupportAgent',
    'RemapAgent',
    'PersonalAgent',
  ]),
  backedUp: [deliverables],
  checkFiles: home => damagedDeliverables(join(home, deliverables)),
  open(host) {
    const workflow = new Workflow(host, {
      deliverables: join(host.folder, deliverables),
      work: join(host.folder, 'work'),
    })
    workflow.alerts.follow(() => causesOf(workflow))
    return {
      parts: { host, workflow },
      services: {
        ...workflowServices(workflow),
        tacl: taclService(host, liveFactsOf(workflow)),
      },
      routes: taclRoutes,
      revisions: () => ({ workflow: workflow.revision }),
    }
  },
})
