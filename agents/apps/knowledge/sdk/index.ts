import type { Knowledge } from './knowledge.ts'

export { dqlQuery } from './dql.ts'
export type { AnswerBundle, KnowledgeQuery } from './knowledge.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    /** This peer's knowledge bases. */
    knowledge: Knowledge
  }
}
