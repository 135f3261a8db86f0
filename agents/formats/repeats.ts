// An object that is held twice is encoded once. Whoever walks the decoded value as a tree, as JSON
// and schemas do, meets it each time, so 1 KB of text could stand for terabytes, or for no end.

type Fields = Record<string, unknown>

export const maxDepth = 200
const maxRepeatedChars = 16 * 1024 * 1024

export type Excess = 'cycle' | 'size' | 'depth'

export const excessPhrases: Record<Excess, string> = {
  cycle: 'has a cycle',
  size: `repeats over ${maxRepeatedChars / 1024 / 1024} MiB of objects that it holds more than once`,
  depth: `is nested more than ${maxDepth} levels deep`,
}

export function hasRepeats(encoded: string): boolean {
  return holds(encoded, '$":"ref"')
}

/** QuickJS splits a text many times as fast as it runs `includes`. */
export function holds(text: string, part: string): boolean {
  return text.split(part, 1)[0]?.length !== text.length
}

/**
 * About how many characters writing out each reference would add to a tagged tree. A reference
 * that would pass a limit is replaced with what `onExcess` returns.
 */
export function repeatedChars(root: unknown, onExcess: (excess: Excess) => unknown): number {
  const finished = new Map<unknown, { chars: number; height: number }>()
  const begun = new Set<unknown>()
  let repeated = 0
  let chars = 0
  let deepest = 0

  function visit(node: unknown, depth: number): unknown {
    if (typeof node !== 'object' || node === null) {
      chars += typeof node === 'string' ? node.length + 3 : String(node).length + 1
      return node
    }
    if (depth > maxDepth) return onExcess('depth')
    const { $: tag, value, fields, id } = node as Fields
    if (tag === 'ref') return follow(node, finished.get(value), depth)
    if (tag !== undefined && id !== undefined && begun.size === begun.add(id).size) {
      throw new TypeError('The encoded value has two objects with one id.')
    }
    const before = { chars, deepest }
    deepest = depth
    if (tag === undefined) visitParts(node, depth)
    else if (tag === 'map' && Array.isArray(value))
      for (const pair of value) visitParts(pair, depth)
    else visitParts(value, depth)
    if (tag !== undefined && fields) visitParts(fields, depth)
    if (tag !== undefined && id !== undefined) {
      finished.set(id, { chars: chars - before.chars, height: deepest - depth })
    }
    deepest = Math.max(deepest, before.deepest)
    return node
  }

  function visitParts(parts: unknown, depth: number): void {
    chars += 3
    if (typeof parts !== 'object' || parts === null) return void visit(parts, depth)
    const isList = Array.isArray(parts)
    for (const key of isList ? parts.keys() : Object.keys(parts)) {
      if (typeof key === 'string') chars += key.length + 3
      const part = (parts as Fields)[key]
      const replacement = visit(part, depth + 1)
      if (replacement !== part) Reflect.set(parts, key, replacement)
    }
  }

  function follow(
    reference: object,
    target: { chars: number; height: number } | undefined,
    depth: number,
  ): unknown {
    if (!target) return onExcess('cycle')
    if (repeated + target.chars > maxRepeatedChars) return onExcess('size')
    if (depth + target.height > maxDepth) return onExcess('depth')
    repeated += target.chars
    chars += target.chars
    deepest = Math.max(deepest, depth + target.height)
    return reference
  }

  visit(root, 0)
  return repeated
}
