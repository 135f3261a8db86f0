import type { Tool } from '../doors/mcp/tool.ts'
import { miningTools } from './mining/assistant-tools.ts'
import { packagesTools } from './packages/assistant-tools.ts'

/** What applications offer through `are mcp`. Like commands, these do not load the peer. */
export const appTools: Tool[] = [...packagesTools, ...miningTools]
