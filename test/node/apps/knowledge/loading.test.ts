import assert from 'node:assert/strict'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { DataFactory, Writer } from 'n3'
import { readGraph } from '../../../../node/apps/knowledge/graph/graph-file.ts'
import { build } from '../../../../node/apps/knowledge/loading/build.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { allAnswers, lines } from './scene.ts'

describe('loading RDF', () => {
  const lab = useLab()
  let made = 0
  const built = async (files: string[], more = {}) => {
    const out = lab.path(`${++made}.graph`)
    return build({ name: 'kb', files, out, ...more }, () => {})
  }
  const held = async ({ files }, pattern = '?s ?p ?o') => {
    const layers = await Promise.all(files.map(file => readGraph(file, 'kb')))
    return allAnswers([{ name: 'kb', prefixes: [], layers }], { pattern })
  }
  const loaded = async (content, name = 'data.ttl') =>
    lines(await held(await built([lab.file(name, content)])))

  it('reads a file alike with a BOM, CRLF or CR, no last line end, or packed', async () => {
    const clean = '@prefix : <e:> .\n\n:a :says """two\nlines"""@EN-gb, "é" . # note\n'
    const expected = ['a says "two\\nlines"@en-gb', 'a says "é"']
    const ended = ['\r\n', '\r'].map(ending => clean.replaceAll('\n', ending))
    for (const text of [clean, `\ufeff${clean}`, ...ended, clean.trim()])
      assert.deepEqual(await loaded(text), expected)
    assert.deepEqual(await loaded(gzipSync(clean), 'data.TTL.GZ'), expected)
    assert.deepEqual(await loaded(''), [])
  })

  it('refuses a small file that unpacks past the limit', async () => {
    const member = gzipSync(Buffer.alloc(2 ** 24, '# a comment.\n'))
    await assert.rejects(
      loaded(Buffer.concat(Array(96).fill(member)), 'huge.ttl.gz'),
      /huge.ttl.gz unpacks to over 1024 MiB. Split it. Nothing was loaded/,
    )
  })

  it('names the file and the line of a fault', async () => {
    const good = '<e:a> <e:b> <e:c> .\n'
    const refused = (content, message) => assert.rejects(loaded(content), message)
    await refused(`${good.repeat(9000)}<e:a> <e:b> .`, /data.ttl:9001: Expected entity but got \./)
    await refused(`${good}x:a <e:b> 1 .`, /data.ttl:2: Undefined prefix "x:"/)
    await refused(`${good}<e:a> <e:b> 1`, /data.ttl:2: It ends in the middle of a statement/)
    await refused(`${good}<e:a> <e:b> ?c .`, /data.ttl:2: Unexpected "\?c"/)
    await refused(`${good}<e:a> <e:b> <e:c> <e:graph> .`, /data.ttl:2: /)
    await refused(`${good}<e:a> <e:b> << <e:a> <e:b> 1 >> .`, /data.ttl:2: .*RDF 1.2/)
    await refused(Buffer.from(`${good}<e:a> <e:b> "é" .`, 'latin1'), /data.ttl:2: .* not UTF-8/)
    await refused(Buffer.from(`\ufeff${good}`, 'utf16le'), /data.ttl:1: .* not UTF-8/)
    await assert.rejects(built([lab.folder]), /is not a regular file/)
    await assert.rejects(built([lab.path('absent.ttl')]), /absent.ttl does not exist/)
  })

  it("keeps files' blank nodes apart, and adds nothing when a load is repeated", async () => {
    const [one, two] = ['1', '2'].map(n => lab.file(`${n}.ttl`, `_:x <e:is> ${n} ; <e:has> [] .`))
    const first = await built([one!])
    assert.equal((await built([one!], { earlier: first })).triples, 2)
    const both = await built([two!], { earlier: first })
    assert.equal(both.triples, 4)
    assert.deepEqual(await held(both, '?x <e:is> 1, 2'), [])
  })

  it('writes only what a load adds, until that is a good part of the base', async () => {
    const numbered = (from: number, to: number) =>
      Array.from({ length: to - from }, (_, at) => `<e:s${from + at}> <e:p> <e:o> .`).join('\n')
    const first = await built([], { text: numbered(0, 6000) })
    const second = await built([], { text: numbered(5990, 6010), earlier: first })
    const third = await built([], { text: numbered(6005, 6020), earlier: second })
    assert.deepEqual([third.triples, third.files.length, third.files[0]], [6020, 2, first.files[0]])
    const sizes = third.files.map(file => statSync(file).size)
    assert.ok(sizes[1]! < 2000)
    assert.equal(third.sizeBytes, sizes[0]! + sizes[1]!)
    assert.equal(new Set(lines(await held(third))).size, 6020)
    assert.equal((await held(third, '<e:s1> ?p ?o . ?s ?p ?o')).length, 6020)

    const repeated = await built([], { text: numbered(5000, 6020), earlier: third })
    assert.deepEqual(repeated.files, third.files)
    const grown = await built([], { text: numbered(6000, 8000), earlier: third })
    assert.deepEqual([grown.triples, grown.files.length], [8000, 1])
    assert.equal(new Set(lines(await held(grown))).size, 8000)
  })

  it('names the OWL terms of a load that are not reasoned with', async () => {
    const text = `PREFIX : <e:> PREFIX owl: <http://www.w3.org/2002/07/owl#>
      :p a owl:ObjectProperty, owl:TransitiveProperty, owl:FunctionalProperty ; owl:inverseOf :q .
      :C a owl:Class ; owl:disjointWith :D . :a owl:sameAs :b ; owl:sameas :c .`
    const first = await built([], { text })
    const named = ['owl:FunctionalProperty', 'owl:disjointWith', 'owl:sameas']
    assert.deepEqual(first.notReasonedWith, named)
    assert.deepEqual((await built([], { text, earlier: first })).notReasonedWith, named)
  })

  it('refuses a file of its own that is damaged or newer', async () => {
    const file = (await built([], { text: '<e:a> <e:b> <e:c> .' })).files[0]!
    const whole = readFileSync(file)
    for (const at of [0, 9, 20, whole.length - 1]) {
      writeFileSync(
        file,
        whole.map((byte, place) => (place === at ? byte + 1 : byte)),
      )
      await assert.rejects(readGraph(file, 'kb'), at === 0 ? /newer release/ : /is damaged\./)
    }
  })

  it('gives back any text, and finds it by the term that it gave', async () => {
    const { literal, namedNode, quad } = DataFactory
    const texts = fc.uniqueArray(fc.string({ unit: 'binary' }), { minLength: 1, maxLength: 8 })
    const check = async (values: string[]) => {
      const quads = values.map(value => quad(namedNode('e:a'), namedNode('e:b'), literal(value)))
      const base = await built([], {
        text: new Writer({ format: 'N-Triples' }).quadsToString(quads),
      })
      const terms = (await held(base)).map(({ o }) => o!)
      assert.deepEqual(terms.map(term => JSON.parse(term)).sort(), values.toSorted())
      assert.equal((await held(base, `?s ?p ${terms.join(', ')}`)).length, 1)
    }
    await fc.assert(fc.asyncProperty(texts, check), { seed: 3, numRuns: 30 })
  })
})
