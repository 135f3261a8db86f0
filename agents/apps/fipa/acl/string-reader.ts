// Reads FIPA's string form (SC00070) and KQML. Each takes the other's way of naming agents.
import { excerpt, Mistake } from './error.ts'
import { type Dialect, type Expression, expressionIn } from './expressions.ts'
import { type AclMessage, type AgentIdentifier, type Charset, identifier } from './message.ts'
import {
  agentParameters,
  fipaParameters,
  isUserDefined,
  messageFrom,
  refuseRepeats,
  unknownParameter,
} from './parameters.ts'

interface Pair {
  name: string
  value: Expression
  offset: number
}

export const kqmlParameters = ['from', 'to', 'force']
const identifierParameters = ['name', 'addresses', 'resolvers']

export function readString(text: string, dialect: Dialect, charset?: Charset): AclMessage {
  const start = text.search(/\S/)
  if (text[start] !== '(') {
    throw new Mistake('Expected "(" and a performative, as in (inform :content "hi").', start)
  }
  const whole = expressionIn(text, dialect, charset)
  const [performative = whole, ...rest] = whole.items ?? []
  if (performative.kind !== 'word' || performative.text.startsWith(':')) {
    throw expected('a performative, such as inform', performative)
  }
  const parameters = pairsIn(rest).map(pair => {
    const name = parameterName(pair, dialect)
    const value = agentParameters.includes(name) ? agentsIn(pair.value) : pair.value.text
    return { name, value, offset: pair.offset }
  })
  return messageFrom(performative, parameters)
}

function parameterName({ name, offset }: Pair, dialect: Dialect): string {
  const lower = name.toLowerCase()
  if (fipaParameters.includes(lower)) return lower
  if (isUserDefined(name)) return name
  if (dialect === 'fipa') {
    const { message } = unknownParameter(name, fipaParameters, offset)
    throw new Mistake(`${message} If this is KQML, read it as kqml.`, offset)
  }
  return kqmlParameters.includes(lower) ? `X-KQML-${lower}` : `X-${name}`
}

function pairsIn(items: Expression[]): Pair[] {
  const pairs: Pair[] = []
  for (let at = 0; at < items.length; at += 2) {
    const key = items[at] as Expression
    const value = items[at + 1]
    if (key.kind !== 'word' || !/^:./s.test(key.text)) {
      throw expected('a name that starts with a colon, such as :content', key)
    }
    if (!value) throw new Mistake(`${excerpt(key.text)} has no value.`, key.offset)
    pairs.push({ name: key.text.slice(1), value, offset: key.offset })
  }
  return pairs
}

function agentsIn(value: Expression): AgentIdentifier[] {
  return (itemsAfter('set', value) ?? [value]).map(agentIn)
}

function agentIn(value: Expression): AgentIdentifier {
  if (value.kind !== 'list') return identifier(value.text)
  const items = itemsAfter('agent-identifier', value)
  if (!items) throw expected('an agent, such as (agent-identifier :name bob@beta)', value)
  const pairs = pairsIn(items).map(pair =>
    isUserDefined(pair.name) ? pair : { ...pair, name: pair.name.toLowerCase() },
  )
  refuseRepeats(pairs)
  const own = pairs.filter(({ name }) => !identifierParameters.includes(name))
  const unknown = own.find(({ name }) => !isUserDefined(name))
  if (unknown) throw unknownParameter(unknown.name, identifierParameters, unknown.offset)
  const [name, addresses, resolvers] = identifierParameters.map(
    wanted => pairs.find(pair => pair.name === wanted)?.value,
  )
  if (!name) throw new Mistake('This agent-identifier has no :name.', value.offset)
  return {
    name: atomIn(name),
    addresses: sequenceIn(addresses).map(atomIn),
    resolvers: sequenceIn(resolvers).map(agentIn),
    userDefined: Object.fromEntries(own.map(pair => [pair.name.slice(2), pair.value.text])),
  }
}

function atomIn(value: Expression): string {
  if (value.kind === 'list') throw expected('a word or a string', value)
  return value.text
}

function sequenceIn(value: Expression | undefined): Expression[] {
  if (!value) return []
  const items = itemsAfter('sequence', value)
  if (!items) throw expected('(sequence ...)', value)
  return items
}

function itemsAfter(keyword: string, { items = [] }: Expression): Expression[] | undefined {
  const [head] = items
  return head?.kind === 'word' && head.text.toLowerCase() === keyword ? items.slice(1) : undefined
}

function expected(what: string, found: Expression): Mistake {
  return new Mistake(`Expected ${what}, but found ${excerpt(found.text)}.`, found.offset)
}
