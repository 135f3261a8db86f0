// Git ignores the parsers that this writes. Their declarations are committed, so that the type
// check and the linter need no build.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import peggy from 'peggy'
import { globSync } from 'tinyglobby'

export function buildGrammars() {
  for (const grammar of globSync('agents/**/grammar.peggy')) {
    const parser = grammar.replace(/peggy$/, 'js')
    const options = { output: 'source', format: 'es', grammarSource: grammar }
    const source = peggy.generate(readFileSync(grammar, 'utf8'), options)
    // A test may be loading it just now.
    if (existsSync(parser) && readFileSync(parser, 'utf8') === source) continue
    writeFileSync(parser, source)
  }
}
