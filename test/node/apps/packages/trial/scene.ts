import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { parseExample } from '../../../../../agents/apps/packages/formats/example.ts'
import type { TrialHit, TrialReport } from '../../../../../agents/apps/packages/sdk/trial.ts'
import { questionOf } from '../../../../../node/apps/packages/search-question.ts'
import { bundleAgent } from '../../../../../node/doors/bundling/bundle-agent.ts'
import type { PeerProcess } from '../../../../end-to-end/processes.ts'

const askerFile = fileURLToPath(new URL('asker.ts', import.meta.url))
let asker: ReturnType<typeof bundleAgent> | undefined

export async function launchAsker(peer: PeerProcess, request: object, at?: string) {
  asker ??= bundleAgent(askerFile)
  return (await peer.client.call('run', { ...(await asker), args: { at, request } })).agent
}

/** All slices of a trial, asked for by a real agent. */
export async function trial(peer: PeerProcess, examples: string[], more: object = {}, at?: string) {
  const request = { examples: examples.map(parseExample), ...more }
  const report = await peer.result(await launchAsker(peer, request, at))
  return report as TrialReport & { slices: number; error?: string }
}

export function only(...names: string[]) {
  return { packages: names.map(name => ({ name, version: '1.0.0' })) }
}

/** Pastes a hit into a Node of its own, in a project that has the package installed. */
export async function assertHoldsInNode(
  { importLine, call }: Pick<TrialHit, 'importLine' | 'call'>,
  example: string,
  project: string,
) {
  const [asked] = questionOf({ examples: [example] }).examples!
  if ('source' in asked!) {
    const check = `(await import('node:assert')).deepStrictEqual(structuredClone(${call}), ${asked.source.result})`
    const args = ['--input-type=module', '--eval', `${importLine}\n;${check}`]
    await promisify(execFile)(process.execPath, args, { cwd: project })
    return
  }
  const source = `${importLine}\nprocess.stdout.write(JSON.stringify(${call}))`
  const args = ['--input-type=module', '--eval', source]
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: project })
  assert.deepEqual(JSON.parse(stdout), parseExample(example).result, `${importLine}; ${call}`)
}
