// Git ignores the parsers that this writes. Their declarations are committed, so that the type
// check and the linter need no build.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import peggy from 'peggy'

export function buildGrammars() {
  for (const format of ['acl', 'tacl']) {
    const grammar = `agents/formats/${format}/grammar.peggy`
    const parser = `agents/formats/${format}/grammar.js`
    const options = { output: 'source', format: 'es', grammarSource: grammar }
    const source = peggy.generate(readFileSync(grammar, 'utf8'), options)
    // A test may be loading it just now.
    if (existsSync(parser) && readFileSync(parser, 'utf8') === source) continue
    writeFileSync(parser, source)
  }
}
