// Reads FIPA's XML form (SC00071), and the agents of an XML envelope (SC00085).
import { excerpt, Mistake } from './error.ts'
import type { AclMessage, AgentIdentifier } from './message.ts'
import {
  agentParameters,
  fipaParameters,
  isUserDefined,
  messageFrom,
  type ReadParameter,
  refuseRepeats,
  unknownParameter,
} from './parameters.ts'
import { childrenNamed, type Element, xmlRoot } from './xml-tree.ts'

const identifierElements = ['name', 'addresses', 'resolvers']

export function readXml(text: string): AclMessage {
  const root = xmlRoot(text, 'fipa-message')
  const { attributes, offset } = root
  if (attributes.act === undefined) {
    throw new Mistake('<fipa-message> needs a performative, as in act="inform".', offset)
  }
  const parameters: ReadParameter[] = elementsIn(root)
    .filter(({ name }) => !agentParameters.includes(name))
    .map(element => textParameter(element, fipaParameters))
  // JADE writes one <receiver> for each agent, and the DTD one for all.
  for (const name of agentParameters) {
    const elements = childrenNamed(root, name)
    const last = elements.at(-1)
    if (last) parameters.push({ name, value: elements.flatMap(agentsIn), offset: last.offset })
  }
  const conversation = attributes['conversation-id']
  const isGiven = parameters.some(
    ({ name, value }) => name === 'conversation-id' && value === conversation,
  )
  if (conversation !== undefined && !isGiven) {
    parameters.unshift({ name: 'conversation-id', value: conversation, offset })
  }
  return messageFrom({ text: attributes.act.trim(), offset }, parameters)
}

export function agentsIn(parent: Element): AgentIdentifier[] {
  return elementsIn(parent, 'agent-identifier').map(agentIn)
}

function agentIn(element: Element): AgentIdentifier {
  const [name, ...moreNames] = childrenNamed(element, 'name')
  if (!name || moreNames.length > 0) {
    throw new Mistake('An <agent-identifier> needs one <name>.', element.offset)
  }
  const own = elementsIn(element)
    .filter(child => !identifierElements.includes(child.name))
    .map(child => textParameter(child, identifierElements))
  refuseRepeats(own)
  const urls = childrenNamed(element, 'addresses').flatMap(list => elementsIn(list, 'url'))
  return {
    name: name.attributes.id ?? name.attributes.refid ?? textIn(name),
    addresses: urls.map(url => url.attributes.href ?? textIn(url)),
    resolvers: childrenNamed(element, 'resolvers').flatMap(agentsIn),
    userDefined: Object.fromEntries(own.map(({ name, value }) => [name.slice(2), value])),
  }
}

function textParameter(element: Element, known: string[]): ReadParameter & { value: string } {
  const { name, attributes, offset } = element
  const value = textIn(element)
  if (name === 'user-defined') {
    const { href } = attributes
    if (!href) throw new Mistake('<user-defined> needs a name, as in href="X-priority".', offset)
    return { name: isUserDefined(href) ? href : `X-${href}`, value, offset }
  }
  if (!known.includes(name) && !isUserDefined(name)) throw unknownParameter(name, known, offset)
  return { name, value: attributes.time ?? (value || (attributes.href ?? '')), offset }
}

function textIn({ name, attributes, children: [child], text }: Element): string {
  if (child) {
    throw new Mistake(`<${name}> holds only text. Write < as &lt;, or use CDATA.`, child.offset)
  }
  return name === 'content' || attributes['xml:space'] === 'preserve' ? text : text.trim()
}

function elementsIn(parent: Element, only?: string): Element[] {
  const stray = parent.text.trim()
  if (stray !== '') {
    const reason = `<${parent.name}> holds only elements, but has the text ${excerpt(stray)}.`
    throw new Mistake(reason, parent.offset)
  }
  const other = parent.children.find(child => child.name !== (only ?? child.name))
  if (other) throw new Mistake(`Expected <${only}>, but found <${other.name}>.`, other.offset)
  return parent.children
}
