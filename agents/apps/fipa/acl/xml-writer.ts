// Writes FIPA's XML form (SC00071).
import type { AclMessage, AgentIdentifier } from './message.ts'
import { isUserDefined, type Parameter, parametersOf, userParameters } from './parameters.ts'
import { escapedAttribute, escapedText } from './xml-tree.ts'

export function writeXml(message: AclMessage): string {
  const lines = parametersOf(message).flatMap(parameterLines)
  const opening = `<fipa-message act="${escapedAttribute(message.performative)}">`
  return [opening, ...indented(lines), '</fipa-message>'].join('\n')
}

function parameterLines({ name, value }: Parameter): string[] {
  // One element for each agent, since JADE reads no more from it.
  if (typeof value !== 'string') return value.flatMap(agent => nested(name, agentLines(agent)))
  if (name === 'reply-by') return [`<reply-by time="${value}"/>`]
  const tag = isUserDefined(name) ? 'user-defined' : name
  const href = isUserDefined(name) ? ` href="${escapedAttribute(name)}"` : ''
  const space = name !== 'content' && value !== value.trim() ? ' xml:space="preserve"' : ''
  return [`<${tag}${href}${space}>${escapedText(value)}</${tag}>`]
}

function agentLines({ name, addresses, resolvers, userDefined }: AgentIdentifier): string[] {
  const urls = addresses.map(address => `<url href="${escapedAttribute(address)}"/>`)
  return nested('agent-identifier', [
    `<name id="${escapedAttribute(name)}"/>`,
    ...nested('addresses', urls),
    ...nested('resolvers', resolvers.flatMap(agentLines)),
    ...userParameters(userDefined).flatMap(parameterLines),
  ])
}

function nested(tag: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`<${tag}>`, ...indented(lines), `</${tag}>`]
}

function indented(lines: string[]): string[] {
  return lines.map(line => `  ${line}`)
}
