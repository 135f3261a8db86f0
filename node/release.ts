import { createRequire } from 'node:module'

/** The version of ARE that is running. */
export const release: string = createRequire(import.meta.url)('are-agents/package.json').version
