// Writes FIPA's string form (SC00070) and KQML.
import { Mistake } from './error.ts'
import { type Dialect, expressionIn, utf8Length } from './expressions.ts'
import type { AclMessage, AgentIdentifier } from './message.ts'
import {
  fipaParameters,
  isUserDefined,
  type Parameter,
  parametersOf,
  userParameters,
} from './parameters.ts'
import { kqmlParameters } from './string-reader.ts'

/** What every reader takes for a word. JADE takes nothing beyond ASCII. */
const plainWords: Record<Dialect, RegExp> = {
  fipa: /^[A-Za-z][\w.@:/+=&%?~$*!-]*$/,
  kqml: /^[A-Za-z0-9][\w.@:/+=&%?~$*!-]*$/,
}

export function writeString(message: AclMessage, dialect: Dialect): string {
  const lines = parametersOf(message).map(parameter => {
    const name = dialect === 'kqml' ? kqmlName(parameter.name) : parameter.name
    return `\n  :${name} ${valueText(parameter, dialect)}`
  })
  return `(${message.performative}${lines.join('')})`
}

export function atom(text: string, dialect: Dialect): string {
  return plainWords[dialect].test(text) ? text : quoted(text, dialect)
}

export function quoted(text: string, dialect: Dialect): string {
  if (dialect === 'kqml') return `"${text.replace(/["\\]/g, '\\$&')}"`
  // FIPA cannot escape a backslash, and a last one would escape the closing quote.
  return text.endsWith('\\') ? `#${utf8Length(text)}"${text}` : `"${text.replaceAll('"', '\\"')}"`
}

export function agentText(agent: AgentIdentifier, dialect: Dialect): string {
  const sequence = (name: string, items: string[]): string[] =>
    items.length > 0 ? [`:${name} (sequence ${items.join(' ')})`] : []
  const addresses = agent.addresses.map(address => atom(address, dialect))
  const resolvers = agent.resolvers.map(resolver => agentText(resolver, dialect))
  const details = [
    ...sequence('addresses', addresses),
    ...sequence('resolvers', resolvers),
    ...userParameters(agent.userDefined).map(own => `:${own.name} ${atom(own.value, dialect)}`),
  ]
  const name = atom(agent.name, dialect)
  if (dialect === 'kqml' && details.length === 0) return name
  return `(agent-identifier :name ${[name, ...details].join(' ')})`
}

function valueText({ name, value }: Parameter, dialect: Dialect): string {
  if (typeof value !== 'string') {
    const agents = value.map(agent => agentText(agent, dialect)).join(' ')
    const isSingle = name === 'sender' || (dialect === 'kqml' && value.length === 1)
    return isSingle ? agents : `(set ${agents})`
  }
  if (name === 'reply-by') return value
  if (name !== 'content') return atom(value, dialect)
  return dialect === 'kqml' && isKqmlExpression(value) ? value : quoted(value, dialect)
}

/** KQML needs no prefix, except where the bare name means something else. */
function kqmlName(name: string): string {
  if (!isUserDefined(name)) return name
  const own = kqmlParameters.find(parameter => name === `X-KQML-${parameter}`)
  const bare = name.slice(2)
  const isTaken = [...fipaParameters, ...kqmlParameters].includes(bare.toLowerCase())
  return own ?? (isTaken || isUserDefined(bare) ? name : bare)
}

function isKqmlExpression(text: string): boolean {
  if (plainWords.kqml.test(text)) return true
  if (!/^['`]?\(/.test(text)) return false
  try {
    // In a list, as it will stand, so that its depth counts in the same way.
    return expressionIn(`(${text})`, 'kqml').items?.[0]?.text === text
  } catch (error) {
    if (error instanceof Mistake) return false
    throw error
  }
}
