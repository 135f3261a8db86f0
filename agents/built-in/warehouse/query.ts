import { mostResults, type Query } from '../../formats/search.ts'

export function isQuery(content: unknown): content is Query {
  const { words, limit } = Object(content)
  return typeof words === 'string' && Number.isInteger(limit) && limit >= 1 && limit <= mostResults
}
