import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { parseXml } from '@rgrove/parse-xml'
import { DataFactory, Parser, Store, Writer } from 'n3'
import { useLab } from '../../../end-to-end/scene.ts'
import { needsShared, sharedFolder } from '../../../shared-folder.ts'

const tests = 'http://www.w3.org/2001/sw/DataAccess/tests/'
const { literal, namedNode } = DataFactory

function storeOf(file: string) {
  const baseIRI = pathToFileURL(file).href
  const store = new Store(new Parser({ baseIRI }).parse(readFileSync(file, 'utf8')))
  const values = (subject, property: string) => store.getObjects(subject, tests + property, null)
  return { store, values }
}

function casesIn(folder: string) {
  const { store, values } = storeOf(join(sharedFolder, 'rdf-tests', folder, 'manifest.ttl'))
  const fileOf = (subject, property) => fileURLToPath(values(subject, property)[0]!.value)
  return store.getSubjects(`${tests}test-manifest#action`, null, null).map(entry => {
    const [action] = values(entry, 'test-manifest#action')
    return {
      query: fileOf(action, 'test-query#query'),
      data: fileOf(action, 'test-query#data'),
      result: fileOf(entry, 'test-manifest#result'),
    }
  })
}

/** The text between the braces goes to the agent as it is, after the prefixes. */
function dqlOf(file: string) {
  const sparql = /^(.*?)SELECT([^{]*)\{(.*?)\}\s*(#.*)?$/s.exec(readFileSync(file, 'utf8'))!
  return { pattern: sparql[1]! + sparql[3]!, mustBind: sparql[2]!.match(/\?\w+/g) ?? undefined }
}

function expectedIn(file: string): [string, any][][] {
  if (file.endsWith('.ttl')) {
    const { values } = storeOf(file)
    return values(null, 'result-set#solution').map(solution =>
      values(solution, 'result-set#binding').map(binding => [
        values(binding, 'result-set#variable')[0]!.value,
        values(binding, 'result-set#value')[0],
      ]),
    )
  }
  const inside = (node, name?) =>
    node.children.filter(it => it.name && it.name === (name ?? it.name))
  const [results] = inside(parseXml(readFileSync(file, 'utf8')).root, 'results')
  return inside(results).map(result =>
    inside(result).map(binding => {
      const [{ name, text, attributes }] = inside(binding)
      const tag = attributes.datatype ? namedNode(attributes.datatype) : attributes['xml:lang']
      return [binding.attributes.name, name === 'uri' ? namedNode(text) : literal(text, tag)]
    }),
  )
}

const inNTriples = term =>
  new Writer({ format: 'N-Triples' })
    .quadToString(namedNode('s'), namedNode('p'), term)
    .slice('<s> <p> '.length, -' .\n'.length)

describe("the W3C's tests of triple patterns", () => {
  const lab = useLab()

  it('all pass through the query agent', async function () {
    needsShared(this)
    const cases = ['basic', 'triple-match'].flatMap(casesIn)
    assert.equal(cases.length, 31)
    const [peer] = await lab.network('a')
    const dataFiles = [...new Set(cases.map(({ data }) => data))]
    for (const [at, file] of dataFiles.entries())
      await peer.client.call('kb-load', { kb: `data-${at}`, files: [file] })
    const sorted = rows => rows.map(row => row.toSorted().join(' ')).sort()
    for (const { query, data, result } of cases) {
      const content = { ...dqlOf(query), kb: `data-${dataFiles.indexOf(data)}` }
      const reply: any = await peer.client.call('send', {
        agent: 'QueryAgent@a',
        performative: 'query-ref',
        content,
        wait: true,
      })
      assert.equal(reply.performative, 'inform', `${query}: ${reply.content.reason}`)
      let bundle = reply.content
      const answers = [...bundle.answers]
      while (bundle.continuation.handle) {
        bundle = await peer.client.call('query', bundle.continuation)
        answers.push(...bundle.answers)
      }
      const expected = expectedIn(result).map(row =>
        row.map(([name, it]) => [name, inNTriples(it)]),
      )
      assert.deepEqual(sorted(answers.map(Object.entries)), sorted(expected), query)
    }
  })
})
