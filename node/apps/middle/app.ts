import { middleRoles } from '../../../agents/apps/middle/formats/offers.ts'
import { builtInAgents, defineApp } from '../app.ts'
import { services, startServices, stopServices } from './operations.ts'
import { middleAgentsService } from './running.ts'

export const middle = defineApp({
  name: 'middle',
  operations: { services, 'services-start': startServices, 'services-stop': stopServices },
  agents: builtInAgents('middle', 'on-command', [...middleRoles]),
  open: host => ({ parts: { host }, services: { middleAgents: middleAgentsService(host) } }),
})
