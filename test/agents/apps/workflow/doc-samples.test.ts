import assert from 'node:assert/strict'
import { compileProcesses } from '../../../../agents/apps/workflow/formats/tacl/compile.ts'
import { readTacl } from '../../../../agents/apps/workflow/formats/tacl/reader.ts'
import { pages } from '../../../docs/pages.ts'

describe('the TACL samples in the docs', () => {
  it('are read without a fault', () => {
    const samples = pages.flatMap(page => page.blocks('tacl').map(block => ({ page, ...block })))
    assert.ok(samples.length > 0)
    for (const { page, text, line } of samples) {
      const read = / be process\./.test(text) ? compileProcesses : readTacl
      assert.doesNotThrow(() => read(text), `${page.path}:${line}`)
    }
  })
})
