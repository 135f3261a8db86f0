import assert from 'node:assert/strict'
import { fileURLToPath } from 'node:url'
import { Lab } from './processes.ts'

const fileOf = (path: string) => fileURLToPath(new URL(path, import.meta.url))

export const puppetFile = fileOf('agents/puppet.ts')
export const courierFile = fileOf('agents/courier.ts')
export const flockFile = fileOf('agents/flock.ts')
export const censusFile = fileOf('../../examples/census.ts')

/** A lab for the present suite, which fails if a peer has logged an error that was not expected. */
export function useLab(expected?: RegExp): Lab {
  const lab = new Lab()
  after('no peer has logged an error', async () => {
    await lab.close()
    const errors = lab.peers.flatMap(peer => peer.errors).filter(line => !expected?.test(line))
    assert.deepEqual(errors, [])
  })
  return lab
}

/** The text of an agent's file, around the members of its class. */
export function agentSource(members: string, imports = ''): string {
  return `import { RootAgent } from 'are-agents/agent'; ${imports}
export default class Probe extends RootAgent {
${members}
}`
}
