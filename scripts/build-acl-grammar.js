// Git ignores the parser that this writes. Its declarations are committed, so that the type check
// and the linter need no build.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import peggy from 'peggy'

const grammar = 'agents/formats/acl/grammar.peggy'
const parser = 'agents/formats/acl/grammar.js'

export function buildAclGrammar() {
  const options = { output: 'source', format: 'es', grammarSource: grammar }
  const source = peggy.generate(readFileSync(grammar, 'utf8'), options)
  // A test may be loading it just now.
  if (!existsSync(parser) || readFileSync(parser, 'utf8') !== source) writeFileSync(parser, source)
}
