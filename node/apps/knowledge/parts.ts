import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { Knowledge } from './knowledge.ts'

/** What this application's operations work on. */
export interface KnowledgeParts {
  host: AppHost
  knowledge: Knowledge
}

export type Context<Progress> = KnowledgeParts & Invocation<Progress>

export const operation = operationOn<KnowledgeParts>()
