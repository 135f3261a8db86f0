// Changes one setting in a text. jsonc-parser's own `modify` drops or shifts the comments nearby.
import { applyEdits, createScanner, type Edit, findNodeAtLocation, type Node } from 'jsonc-parser'
import { isSection, type KeyPath } from './config-format.ts'
import { treeOf } from './config-parsing.ts'

/** `undefined` removes the setting. */
export function withSetting(text: string, path: KeyPath, value: unknown): string {
  const tree = treeOf(text)
  const node = findNodeAtLocation(tree, path)
  if (value === undefined) return node?.parent ? without(text, node.parent) : text
  if (node?.type === 'object' && isSection(value)) {
    const present: string[] = (node.children ?? []).map(({ children }) => children?.[0]?.value)
    return [...new Set([...Object.keys(value), ...present])].reduce(
      (edited, key) =>
        withSetting(edited, [...path, key], Object.hasOwn(value, key) ? value[key] : undefined),
      text,
    )
  }
  if (node) {
    return applyEdits(text, [{ offset: node.offset, length: node.length, content: inline(value) }])
  }
  const [parentPath, key = ''] = [path.slice(0, -1), path.at(-1)]
  const parent = findNodeAtLocation(tree, parentPath)
  return parent?.type === 'object'
    ? appended(text, parent, path.length, `${JSON.stringify(key)}: ${inline(value)}`)
    : withSetting(text, parentPath, { [key]: value })
}

function inline(value: unknown): string {
  return JSON.stringify(value, undefined, 1).replace(/\n */g, ' ')
}

/** Puts the property on a line of its own, after every comment in the object. */
function appended(text: string, object: Node, depth: number, property: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const brace = endOf(object) - 1
  const offset = text.slice(0, brace).trimEnd().length
  const closing = text.slice(offset, brace).includes('\n') ? '' : newline + step.repeat(depth - 1)
  const content = `${newline}${step.repeat(depth)}${property}${closing}`
  const edited = applyEdits(text, [{ offset, length: closing ? brace - offset : 0, content }])
  const last = object.children?.at(-1)
  if (!last || commaAfter(text, last)) return edited
  return applyEdits(edited, [{ offset: endOf(last), length: 0, content: ',' }])
}

function without(text: string, property: Node): string {
  const siblings = property.parent?.children ?? []
  const previous = siblings[siblings.indexOf(property) - 1]
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous))
  // Its line goes with it, unless something else is left there.
  const lineStart = /\r?\n[ \t]*$/.exec(text.slice(0, property.offset))
  const isAlone = lineStart && /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(property)))
  const offset = isAlone ? lineStart.index : property.offset
  const removal = { offset, length: endOf(property) - offset, content: '' }
  return applyEdits(text, comma ? [removal, comma] : [removal])
}

/** The edit that would remove it. */
function commaAfter(text: string, property: Node): Edit | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(property))
  scanner.scan()
  const offset = scanner.getTokenOffset()
  return text[offset] === ',' ? { offset, length: 1, content: '' } : undefined
}

function endOf({ offset, length }: Node): number {
  return offset + length
}
