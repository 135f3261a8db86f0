import assert from 'node:assert/strict'
import { parseConfig, treeOf } from '../../node/home/config-parsing.ts'
import { peerConfig } from '../../node/peer-config.ts'
import { Page, pages } from './pages.ts'
import { typeFaults } from './samples.ts'

const readers: Record<string, (text: string) => unknown> = {
  json: JSON.parse,
  jsonc: text =>
    text.startsWith('// config.jsonc') ? parseConfig(text, peerConfig) : treeOf(text),
}

const planted = new Page(
  'planted.md',
  [
    "// kettle.ts\nimport { boil } from 'are-agents/agent'\nexport const litres = 2",
    "import { litres } from './kettle.ts'\nlitres.trim()",
    "// In a method\nimport { parseAcl } from 'are-agents/acl'\n\nthis.go('a', 'nowhere')",
    '// In an agent: with a remark\nstart() {\n  offer(this)\n}',
    '// cup.ts\nconst cups = 1',
    '// In cup.ts\ncups.trim()',
  ]
    .map(sample => `\`\`\`ts\n${sample}\n\`\`\``)
    .join('\n'),
)

describe('the samples in the docs', () => {
  let faults: string[]
  before(() => {
    faults = typeFaults([...pages, planted])
  })

  it('compile against the public exports', () => {
    assert.deepEqual(
      faults.filter(fault => !fault.startsWith(planted.path)),
      [],
    )
  })

  it('would be found out at their line, in each form', () => {
    const lines = faults.flatMap(fault => /^planted\.md:(\d+)/.exec(fault)?.[1] ?? [])
    assert.deepEqual(lines.map(Number), [3, 8, 14, 19, 28])
  })

  it('in other languages are read without a fault', () => {
    for (const page of pages) {
      for (const { language, text, line } of page.blocks(...Object.keys(readers))) {
        assert.doesNotThrow(() => readers[language](text), `${page.path}:${line}`)
      }
    }
  })
})
