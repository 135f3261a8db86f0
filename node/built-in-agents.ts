// The stationary agents of a peer. A bundle is a folder of `agents/built-in` with an `index.ts`.
import { readFileSync } from 'node:fs'
import type { BuiltInAgent } from './kernel/management/built-ins.ts'
import { distFile } from './platform/sandbox/dist-file.ts'

export const builtInAgents: BuiltInAgent[] = [
  ...bundle('packages', 'with-peer', ['CLAgent', 'DLAgent']),
  ...bundle('knowledge', 'when-sought', ['QueryAgent']),
  ...bundle('workflow', 'when-sought', [
    'WorkflowAgent',
    'CommunicationAgent',
    'StorageAgent',
    'SupportAgent',
    'RemapAgent',
    'PersonalAgent',
  ]),
  ...bundle('middle', 'on-command', ['Matchmaker', 'FrontAgent', 'Broker']),
  ...bundle('mining', 'when-sought', [
    'UIAgent',
    'TMAgent',
    'TAAgent',
    'DKAgent',
    'CRAgent',
    'CVAgent',
  ]),
]

function bundle(folder: string, begins: BuiltInAgent['begins'], names: string[]): BuiltInAgent[] {
  const load: BuiltInAgent['load'] = () => ({
    code: readFileSync(distFile(`sandbox/${folder}.js`)),
    resources: [],
  })
  return names.map(name => ({ name, begins, load }))
}
