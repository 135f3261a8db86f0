// A metric is declared where it is read, which takes a running peer. So this reads the source.
import { type Node, traverseFast } from '@babel/types'
import { code, table } from './markdown.ts'
import { sourcesWith } from './syntax.ts'

export function metricsPage(): string[] {
  const rows: string[][] = []
  for (const { program } of sourcesWith(/'are_\w+'/)) {
    traverseFast(program, node => {
      const [name, help, label] = partsOf(node).map(part =>
        part.type === 'StringLiteral' ? part.value : undefined,
      )
      if (name?.startsWith('are_') && help) rows.push([code(name), label ? code(label) : '', help])
    })
  }
  return ['## Every metric', table(['Metric', 'Split by', 'Meaning'], rows)]
}

/** Of a call of `single` or `split`, or of a `Reading` that is written out. */
function partsOf(node: Node): Node[] {
  if (node.type === 'CallExpression') return node.arguments
  if (node.type !== 'ObjectExpression') return []
  return node.properties.flatMap(property =>
    property.type === 'ObjectProperty' ? property.value : [],
  )
}
