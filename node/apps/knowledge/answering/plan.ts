import type {
  KnowledgeBaseInfo,
  KnowledgeQuery,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError } from '../../../errors.ts'
import { GraphBuilder } from '../graph/builder.ts'
import type { Graph } from '../graph/graph.ts'
import type { Term, Triple } from '../graph/terms.ts'
import { knowledgeLimits } from '../limits.ts'
import { prefixesFor, readPart, unambiguous } from './query-text.ts'

/** `any` is for a query that lists no variables: it is shown blank nodes too. */
export type Binding = 'must' | 'may' | 'any'

/** A query that has been read and checked. */
export interface Plan {
  patterns: Triple[]
  optional: Triple[][]
  premises: Graph
  /** Those that stand for one IRI. */
  prefixes: [prefix: string, iri: string][]
  /** The variables that answers show. */
  shown: Map<Term, Binding>
  /** Each base is asked on its own, and this is bound to its name. */
  baseVariable: Term | undefined
}

export function planOf(query: KnowledgeQuery, declared: KnowledgeBaseInfo['prefixes']): Plan {
  const prefixes = prefixesFor(declared, query.prefixes)
  const patterns = readPart('pattern', query.pattern, prefixes)
  if (patterns.length === 0) throw invalid('The pattern is empty. Try: ?subject ?property ?value')
  let count = 0
  const counted = (group: Triple[]): Triple[] => {
    count += group.length
    if (count <= knowledgeLimits.patterns) return group
    throw invalid(`A query has at most ${knowledgeLimits.patterns} triple patterns. Split it.`)
  }
  counted(patterns)
  const optional = (query.optional ?? []).map((text, index) =>
    counted(readPart(`optional ${index + 1}`, text, prefixes)),
  )
  const premises = new GraphBuilder()
  for (const triple of readPart('premises', query.premises ?? '', prefixes)) premises.add(triple)

  const required = variablesOf(patterns)
  const all = variablesOf([...patterns, ...optional.flat()])
  const baseVariable = typeof query.kb === 'string' && /^\?./.test(query.kb) ? query.kb : undefined
  if (baseVariable && all.includes(baseVariable))
    throw invalid(`${baseVariable} stands for the knowledge base. Use another name in the pattern.`)
  const shown = shownOf(query, required, baseVariable ? [...all, baseVariable] : all)
  if (baseVariable) shown.set(baseVariable, 'any')
  return {
    patterns,
    optional,
    premises: premises.finish(),
    prefixes: unambiguous(prefixes),
    shown,
    baseVariable,
  }
}

function shownOf(query: KnowledgeQuery, required: Term[], all: Term[]): Map<Term, Binding> {
  if (!query.mustBind && !query.mayBind) return new Map(all.map(variable => [variable, 'any']))
  const listed = (names: string[]): Term[] =>
    names.map(name => {
      const variable = `?${name.replace(/^[?$]/, '')}`
      if (all.includes(variable)) return variable
      throw invalid(`The pattern has no ${variable}. It has: ${all.join(', ') || 'no variables'}.`)
    })
  const may = listed(query.mayBind ?? [])
  const must = listed(query.mustBind ?? required.filter(variable => !may.includes(variable)))
  const both = must.find(variable => may.includes(variable))
  if (both) throw invalid(`${both} is both must-bind and may-bind. Choose one.`)
  const shown = query.mustBind ? [...must, ...may] : all
  return new Map(shown.map(variable => [variable, must.includes(variable) ? 'must' : 'may']))
}

function variablesOf(patterns: Triple[]): Term[] {
  return [...new Set(patterns.flat().filter(term => term.startsWith('?')))]
}

function invalid(message: string): AreError {
  return new AreError('invalid', message)
}
