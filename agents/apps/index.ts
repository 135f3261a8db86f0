// What the applications add to `are-agents/agent`: exports, `Services` and supplied machines.
export * from './host/sdk/index.ts'
export * from './knowledge/sdk/index.ts'
export * from './middle/sdk/index.ts'
export * from './mining/sdk/index.ts'
export * from './packages/sdk/index.ts'
