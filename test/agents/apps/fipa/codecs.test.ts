import assert from 'node:assert/strict'
import fc from 'fast-check'
import { AclError, draftOf, formatAcl, parseAcl } from '../../../../agents/apps/fipa/acl/index.ts'
import { aclLimits } from '../../../../agents/apps/fipa/acl/limits.ts'
import { identifier } from '../../../../agents/apps/fipa/acl/message.ts'
import { textFields } from '../../../../agents/formats/message.ts'
import { jsonOf, readJson } from '../../../../node/apps/fipa/acl/json-form.ts'

const formats = ['fipa', 'xml', 'kqml'] as const
const awkward = [...'"\\()#:\'`, \t\r\n<>&;a1-é語😀', ']]>', '#2"', '(a b)', 'set', '&amp;']
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...awkward) }), fc.string())
const ownName = fc.constantFrom('a', 'A', 'X-a', 'content', 'From', 'é', 'x-', ':b', 'constructor')
const own = (minKeys: number) => fc.dictionary(ownName, text, { minKeys, noNullPrototype: true })
const plain = { noNullPrototype: true }
const { agent } = fc.letrec(tie => ({
  agent: fc.record(
    {
      name: text,
      addresses: fc.array(text, { maxLength: 2 }),
      resolvers: fc.oneof({ maxDepth: 2 }, fc.constant([]), fc.tuple(tie('agent'))),
      userDefined: own(0),
    },
    plain,
  ),
}))
const messages: fc.Arbitrary<any> = fc.record(
  {
    performative: fc.stringMatching(/^[a-z][a-z0-9-]{0,12}$/),
    sender: agent,
    receivers: fc.array(agent, { maxLength: 3 }),
    replyTo: fc.array(agent, { maxLength: 2 }),
    content: fc.oneof(text, fc.uint8Array()),
    replyBy: fc.integer({ min: 0, max: Date.UTC(9999, 11, 31) }),
    userDefined: own(1),
    ...Object.fromEntries(textFields.map(field => [field, text])),
  },
  { ...plain, requiredKeys: ['performative', 'receivers', 'replyTo'] },
)

describe('the ACL codecs', () => {
  for (const format of formats) {
    it(`read back any message that they wrote as ${format}`, () => {
      const roundTrips = message =>
        assert.deepEqual(parseAcl(formatAcl(message, format), format), message)
      fc.assert(fc.property(messages, roundTrips), { seed: 7, numRuns: 200 })
    })

    it(`read damaged ${format} as a message or as an error with its place`, () => {
      const survives = (message, at, cut, inserted) => {
        const whole = formatAcl(message, format)
        const start = at % whole.length
        try {
          parseAcl(whole.slice(0, start) + inserted + whole.slice(start + cut), format)
        } catch (error) {
          assert.ok(error instanceof AclError && error.line && error.column, String(error))
        }
      }
      const damage = [fc.nat(), fc.nat(20), fc.constantFrom('', ...awkward)] as const
      fc.assert(fc.property(messages, ...damage, survives), { seed: 7, numRuns: 150 })
    })
  }

  it('read back any message that they wrote as JSON', () => {
    const asJson = message => JSON.stringify(jsonOf(message))
    const roundTrips = message =>
      assert.equal(formatAcl(readJson(asJson(message)), 'fipa'), formatAcl(message, 'fipa'))
    fc.assert(fc.property(messages, roundTrips), { seed: 7, numRuns: 100 })
  })

  it('read KQML, with its expressions, escapes and parameters of its own', () => {
    const source = `(Ask-One :sender joe :receiver stock :content '(PRICE "I\\"B" ?p)
      :reply-with "a\\\\b" :force tentative :from ann :aspect #3"a b)`
    const message = parseAcl(source, 'kqml')
    assert.deepEqual(message, {
      performative: 'ask-one',
      sender: identifier('joe'),
      receivers: [identifier('stock')],
      replyTo: [],
      content: `'(PRICE "I\\"B" ?p)`,
      replyWith: 'a\\b',
      force: 'tentative',
      from: 'ann',
      userDefined: { aspect: 'a b' },
    })
    assert.match(formatAcl(message, 'kqml'), /:content '\(PRICE.*:force tentative\s+:aspect "a b"/s)
  })

  it('read XML with several agents in one element, attributes and CDATA', () => {
    const agents = ['a', 'b'].map(id => `<agent-identifier><name id="${id}"/></agent-identifier>`)
    const source = `\ufeff\n<?xml version="1.0"?><!DOCTYPE fipa-message SYSTEM "acl.dtd">
      <fipa-message act="INFORM" conversation-id="c"><receiver>${agents.join('')}</receiver>
        <content><![CDATA[<x/>]]></content> <language> sl </language> <X-Own>1</X-Own>
      </fipa-message>`
    assert.deepEqual(parseAcl(source, 'xml'), {
      performative: 'inform',
      receivers: [identifier('a'), identifier('b')],
      replyTo: [],
      conversationId: 'c',
      content: '<x/>',
      language: 'sl',
      userDefined: { Own: '1' },
    })
  })

  it('read local and relative times', () => {
    const timeOf = token => parseAcl(`(cfp :reply-by ${token})`, 'fipa').replyBy!
    assert.equal(timeOf('20300102T030405678'), new Date(2030, 0, 2, 3, 4, 5, 678).getTime())
    const before = Date.now()
    const start = timeOf('+00000001T000100000') - 86_460_000
    assert.ok(before <= start && start <= Date.now())
  })

  it('write mail, with a value as JSON, and make a draft of it again', () => {
    const draft = { performative: 'inform', content: { load: [3] }, ontology: 'load' }
    const written = formatAcl({ ...draft, sender: 'A1@a', receivers: ['b@b'] } as any, 'fipa')
    assert.match(written, /:sender \(agent-identifier :name A1@a\)/)
    assert.deepEqual(draftOf(parseAcl(written, 'fipa')), { ...draft, language: 'json' })
  })

  const mistakes = [
    ['fipa', '(inform\r\n  :content "open)', 2, 12, /no closing quote/],
    ['fipa', '(inform\n :language 😀 :contnet "x")', 2, 14, /no "contnet"/],
    ['fipa', '(inform :content "a"', 1, 21, /ends before a closing parenthesis/],
    ['kqml', `(tell :content ${"'(".repeat(60)}`, 1, 136, /ends before a closing parenthesis/],
    ['fipa', '(inform)\n(inform)', 2, 1, /end of input/],
    ['fipa', '(inform :language a :LANGUAGE b)', 1, 21, /given twice/],
    ['fipa', '(inform :reply-by 20300230T000000000Z)', 1, 9, /not a time/],
    ['fipa', '(inform :content #99"abc)', 1, 18, /99 bytes/],
    ['fipa', '(inform :X-JADE-Encoding Base64 :content "?")', 1, 9, /Base64/],
    ['fipa', `(inform :content ${'('.repeat(100_000)}`, 1, 81, /nested more than 64/],
    ['kqml', '(tell\n  :content)', 2, 3, /has no value/],
    ['kqml', '(:content a)', 1, 2, /Expected a performative/],
    ['xml', '<fipa-message act="a">\n<content>😀</contnet>', 2, 11, /Missing end tag/],
    ['xml', '<fipa-message act="a">\n <content><b/></content></fipa-message>', 2, 11, /only text/],
    ['xml', '<!DOCTYPE a [<!ENTITY e "x">]><fipa-message act="&e;"/>', 1, 50, /isn't defined/],
    ['xml', `${'<a>'.repeat(65)}${'</a>'.repeat(65)}`, 1, 193, /nested more than 64/],
    ['xml', '<a>'.repeat(100_000), 1, 1, /nested more than 64/],
  ] as const
  for (const [format, source, line, column, message] of mistakes) {
    it(`give the line and column in ${JSON.stringify(source.slice(0, 50))}`, () => {
      assert.throws(() => parseAcl(source, format), { name: 'AclError', line, column, message })
    })
  }

  it('refuse what is too long, and what a form cannot hold', () => {
    const write = (fields, format) => () => formatAcl({ performative: 'a', ...fields }, format)
    assert.throws(() => parseAcl(' '.repeat(aclLimits.textChars + 1), 'fipa'), /the limit is/)
    assert.throws(write({ content: '\0' }, 'xml'), /U\+0000/)
    assert.throws(write({ performative: 'a :sender b' }, 'fipa'), /not one word/)
    assert.throws(write({ userDefined: { 'a) (b': '' } }, 'kqml'), /not one word/)
    assert.throws(write({ userDefined: { 'JADE-Encoding': 'x' } }, 'fipa'), /reserved/)
  })
})
