// `are-agents/agent`: all that an agent's author imports.
export * from './apps/index.ts'
export * from './sdk/index.ts'
