import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { bundleAgent } from '../../../../node/doors/bundling/bundle-agent.ts'
import { neededApi } from '../../../../node/kernel/management/needed-api.ts'
import { distFile } from '../../../../node/platform/sandbox/dist-file.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the version of the agent API that code needs', () => {
  const lab = useLab()
  const sdk = `'are-agents/agent'`
  const cases: [number, string][] = [
    [1, `import { RootAgent } from ${sdk}; export default class extends RootAgent { signal() {} }`],
    [1, `import { RootAgent, signal } from ${sdk}; export default RootAgent`],
    [1, `import * as agent from ${sdk}; export const a = [agent.RootAgent, self.agent.name]`],
    [1, `const { RootAgent: Root } = require(${sdk}); exports.default = Root`],
    [2, `import { RootAgent, signal as s } from ${sdk}; export const a = [RootAgent, () => s()]`],
    [2, `import * as are from ${sdk}; export const a = () => are.converse()`],
    [2, `import * as are from ${sdk}; const { converse } = are; export const a = converse`],
    [2, `import * as are from ${sdk}; export const a = (sdk => sdk.converse)(are)`],
    [2, `import * as are from ${sdk}; export const a = are['converse']`],
    [2, `const { RootAgent, converse } = require(${sdk}); exports.a = [RootAgent, converse]`],
    [2, `exports.a = require(${sdk}).converse`],
  ]

  for (const [at, [version, source]] of cases.entries()) {
    it(`is ${version} for: ${source}`, async () => {
      const bundle = await bundleAgent(lab.file(`agent-${at}.ts`, source))
      assert.equal(neededApi(Buffer.from(bundle.source)), version)
    })
  }

  it('is 1 for the warehouse agents, whose bundle loads with RootAgent alone', () => {
    const code = readFileSync(distFile('sandbox/packages.js'))
    const module = { exports: {} as any }
    new Function('module', 'require', String(code))(module, () => ({ RootAgent }))

    assert.equal(neededApi(code), 1)
    assert.ok(module.exports.CRAgent.prototype instanceof RootAgent)
  })
})
