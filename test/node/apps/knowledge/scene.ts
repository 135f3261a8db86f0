import { OpenQueries } from '../../../../node/apps/knowledge/answering/open-queries.ts'
import { GraphBuilder } from '../../../../node/apps/knowledge/graph/builder.ts'
import { readSource } from '../../../../node/apps/knowledge/loading/sources.ts'

export const ann = { agent: 'A1@a', owner: 'ann' }

const preamble =
  'PREFIX : <e:> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#> '

/** A base in memory, in which `:x` is `<e:x>`. */
export function baseOf(turtle: string, name = 'kb') {
  const builder = new GraphBuilder()
  const source = { name, bytes: Buffer.from(preamble + turtle), baseIri: undefined }
  readSource(source, { onTriple: triple => builder.add(triple) })
  return { name, layers: [builder.finish()], prefixes: [{ prefix: '', iri: 'e:' }] }
}

export async function allAnswers(bases, query) {
  const queries = new OpenQueries()
  let bundle = await queries.begin(ann, query, bases)
  const answers = [...bundle.answers]
  while (typeof bundle.continuation !== 'string') {
    bundle = await queries.resume(ann, bundle.continuation)
    answers.push(...bundle.answers)
  }
  return answers
}

/** Sorted, with the terms of each on a line. */
export function lines(answers: object[]): string[] {
  return answers
    .map(answer =>
      Object.values(answer)
        .join(' ')
        .replace(/<e:(\w+)>/g, '$1'),
    )
    .sort()
}
