// The `index.js` of a mined package.

import type { Program } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { variableFor } from '../../../packages/trial/import-line.ts'
import { oneLine } from '../../../packages/warehouse/manifest.ts'
import { contentWordsOf } from '../../../packages/warehouse/terms.ts'
import { nestedSource, stepSource } from './expression.ts'
import { Naming } from './naming.ts'

export interface Compiled {
  source: string
  functionName: string
  parameters: string[]
  isAsync: boolean
}

const nameWords = 3
const commentChars = 300

export function compile(program: Program, examples: Example[], request: string): Compiled {
  const naming = new Naming(program, examples)
  const { importLines, parameters } = naming
  const words = contentWordsOf(request).slice(0, nameWords)
  const functionName = naming.claim(variableFor(words.join(' ') || 'mined'))
  const isAsync = program.steps.some(step => step.isAsync)
  const statements = program.steps.map((step, at) => {
    const start = at === program.steps.length - 1 ? 'return' : `const ${naming.step(at)} =`
    return `  ${start} ${stepSource(step, naming)}`
  })
  const lines = [
    ...(importLines.length > 0 ? [...importLines, ''] : []),
    commentOf(request),
    `export default ${isAsync ? 'async ' : ''}function ${functionName}(${parameters.join(', ')}) {`,
    ...statements,
    '}',
  ]
  return { source: `${lines.join('\n')}\n`, functionName, parameters, isAsync }
}

/** For people. */
export function expressionOf(program: Program, examples: Example[]): string {
  const naming = new Naming(program, examples)
  return nestedSource(program, {
    input: at => naming.input(at),
    export: callee => naming.export(callee),
  })
}

export function commentOf(request: string): string {
  return `/** ${oneLine(request, commentChars).replaceAll('*/', '*\\/')} */`
}
