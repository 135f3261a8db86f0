// The little of XML that messages and envelopes need.
import { parseXml, XmlElement, XmlError, XmlText } from '@rgrove/parse-xml'
import { escapedXml } from '../../../formats/xml.ts'
import { AclError, Mistake } from './error.ts'
import { aclLimits } from './limits.ts'

export interface Element {
  /** In lower case, as JADE reads it, unless it is a user's own. */
  name: string
  attributes: Record<string, string | undefined>
  children: Element[]
  /** Without that of its children. */
  text: string
  offset: number
}

const tooDeep = `This is nested more than ${aclLimits.depth} deep.`

/** No DTD is fetched, and no entity of one is expanded. */
export function xmlRoot(text: string, name: string): Element {
  const root = elementOf(parsed(text), 1)
  if (root.name === name) return root
  throw new Mistake(`Expected <${name}>, but found <${root.name}>.`, root.offset)
}

export function childrenNamed(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter(child => child.name === name) ?? []
}

export function escapedText(text: string): string {
  return escapedXml(text, fault => new AclError(`${fault} Use another form, or bytes.`))
}

/** A reader takes a bare tab or line break in an attribute for a space. */
export function escapedAttribute(text: string): string {
  return escapedText(text).replace(/[\t\n"]/g, character => `&#${character.charCodeAt(0)};`)
}

function parsed(text: string): XmlElement {
  // XML allows nothing before its declaration, and pasted text often has a blank line there.
  const start = text.search(/\S/)
  const lenient = text.replace(/^(\s+)(<\?xml\s[^>]*>)/, blank => blank.replace(/\S/g, ' '))
  try {
    return parseXml(lenient, { includeOffsets: true }).root as XmlElement
  } catch (error) {
    // The parser recurses, so all else that it throws is a full stack.
    if (!(error instanceof XmlError)) throw new Mistake(tooDeep, start)
    const offset = [...text].slice(0, error.pos).join('').length
    const reason = error.message.slice(0, error.message.indexOf(' (line ')).slice(0, 200)
    throw new Mistake(`${reason}.`, offset)
  }
}

function elementOf({ name, attributes, children, start }: XmlElement, depth: number): Element {
  if (depth > aclLimits.depth) throw new Mistake(tooDeep, start)
  const elements = children.filter(child => child instanceof XmlElement)
  const texts = children.filter(child => child instanceof XmlText)
  const named = Object.entries(attributes).map(([key, value]) => [key.toLowerCase(), value])
  return {
    name: /^x-/i.test(name) ? name : name.toLowerCase(),
    attributes: Object.fromEntries(named),
    children: elements.map(child => elementOf(child, depth + 1)),
    text: texts.map(child => child.text).join(''),
    offset: start,
  }
}
