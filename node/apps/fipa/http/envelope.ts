// FIPA's XML envelope (SC00085).
import { writeDateTime } from '../../../../agents/apps/fipa/acl/date-time.ts'
import { locating } from '../../../../agents/apps/fipa/acl/error.ts'
import type { AgentIdentifier } from '../../../../agents/apps/fipa/acl/message.ts'
import { agentsIn } from '../../../../agents/apps/fipa/acl/xml-reader.ts'
import {
  childrenNamed,
  type Element,
  escapedText,
  xmlRoot,
} from '../../../../agents/apps/fipa/acl/xml-tree.ts'

export const stringForm = 'fipa.acl.rep.string.std'
export const xmlForm = 'fipa.acl.rep.xml.std'

export interface Envelope {
  /** Those of the message's receivers that this copy is for. */
  receivers: AgentIdentifier[]
  from?: AgentIdentifier
  representation?: string
  charset?: string
}

export function readEnvelope(text: string): Envelope {
  return locating(text, () => {
    // Each platform on the way may add params, which override those with a lower index.
    const newestFirst = childrenNamed(xmlRoot(text, 'envelope'), 'params').sort(
      (one, other) => Number(other.attributes.index) - Number(one.attributes.index),
    )
    const newest = (name: string): Element[] =>
      newestFirst.map(params => childrenNamed(params, name)).find(found => found.length > 0) ?? []
    const intended = newest('intended-receiver')
    return {
      receivers: (intended.length > 0 ? intended : newest('to')).flatMap(agentsIn),
      from: newest('from').flatMap(agentsIn)[0],
      representation: newest('acl-representation')[0]?.text.trim().toLowerCase(),
      charset: newest('payload-encoding')[0]?.text.trim(),
    }
  })
}

export function writeEnvelope(from: AgentIdentifier, to: AgentIdentifier, payload: string): string {
  const params = [
    element('to', agentElement(to)),
    element('from', agentElement(from)),
    element('acl-representation', stringForm),
    element('payload-length', String(Buffer.byteLength(payload))),
    element('payload-encoding', 'UTF-8'),
    element('date', writeDateTime(Date.now())),
    element('intended-receiver', agentElement(to)),
  ]
  return `<?xml version="1.0"?>\n<envelope><params index="1">${params.join('')}</params></envelope>`
}

function agentElement({ name, addresses }: AgentIdentifier): string {
  const urls = addresses.map(address => element('url', asciiText(address))).join('')
  return element('agent-identifier', element('name', asciiText(name)) + element('addresses', urls))
}

function element(name: string, inner: string): string {
  return `<${name}>${inner}</${name}>`
}

/** JADE reads an envelope as one character for each byte. */
function asciiText(text: string): string {
  return escapedText(text).replace(/[^ -~]/gu, character => `&#${character.codePointAt(0)};`)
}
