// Where a literal begins with a spread and then adds a field, Node 20's V8 gives each object a hidden
// class of its own. Making it takes ten times as long, and every later read of it misses its inline
// cache. A literal that begins with anything else is spared, so the build puts an empty spread first.
import { readFileSync } from 'node:fs'
import { parse } from '@babel/parser'

/** What runs for each turn, message and hop. Parsing the rest would only slow the build. */
const hotFiles = /[\\/](crypto|migration|node[\\/](kernel|platform))[\\/].*\.ts$/
const rewritten = new Map()

function* literalStartsIn(node) {
  const isSlow =
    node.type === 'ObjectExpression' &&
    node.properties.length > 1 &&
    node.properties[0].type === 'SpreadElement'
  if (isSlow) yield node.start
  for (const child of Object.values(node).flat()) if (child?.type) yield* literalStartsIn(child)
}

export function withSharedShapes(source) {
  if (!/\{\s*\.\.\./.test(source)) return source
  const options = { sourceType: 'module', plugins: ['typescript'], attachComment: false }
  const starts = [...literalStartsIn(parse(source, options).program)]
  return starts
    .sort((one, other) => other - one)
    .reduce((text, start) => `${text.slice(0, start)}{ ...{},${text.slice(start + 1)}`, source)
}

export const sharedShapes = {
  name: 'shared-shapes',
  setup(bundler) {
    bundler.onLoad({ filter: hotFiles }, ({ path }) => {
      if (path.includes('node_modules')) return undefined
      if (!rewritten.has(path)) rewritten.set(path, withSharedShapes(readFileSync(path, 'utf8')))
      return { contents: rewritten.get(path), loader: 'ts' }
    })
  },
}
