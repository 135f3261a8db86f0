import assert from 'node:assert/strict'
import { openSandbox } from '../../../../node/platform/sandbox/quickjs-sandbox.ts'
import { turnInput } from '../../../agents/guest/turn-input.ts'

/** An agent whose `start` is `body`, after `preamble` at the top of its module. */
export const agentSource = (body: string, preamble = '') =>
  `const { RootAgent } = require('are-agents/agent'); ${preamble}
  exports.default = class Probe extends RootAgent { async start() { ${body} } next() {} }`

/** A sandbox for the enclosing `describe`, which must lose no thread. */
export function sandboxWith(limits = {}) {
  const faults: unknown[] = []
  const ignore = () => {}
  const log = { debug: ignore, info: ignore, warn: ignore, error: fields => faults.push(fields) }
  const sandbox = openSandbox({ log, limits })
  after(async () => {
    await sandbox.close()
    assert.deepEqual(faults, [])
  })
  const run = (body: string, { preamble = '', input = {}, ...turn }: any = {}): Promise<any> =>
    sandbox.run({
      codeKey: preamble + body,
      loadCode: () => ({ source: agentSource(body, preamble) }),
      input: turnInput(input),
      callService: async (_service, _method, args) => args,
      ...turn,
    })
  return { sandbox, run }
}
