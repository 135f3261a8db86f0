import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { distFile } from '../../../../node/platform/sandbox/dist-file.ts'
import { PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'

const heavy = /^(?:libp2p|@libp2p\/.*|@chainsafe\/.*|tweetnacl|tar|hono|@hono\/.*|level)$/

describe('what a command loads', () => {
  const lab = useLab()

  /** V8's coverage report names every script that a process has loaded. */
  async function packagesOf(home: string, ...args: string[]) {
    const folder = lab.path(`coverage-${args[0]}`)
    const peer = new PeerProcess('a', home, ['env', `NODE_V8_COVERAGE=${folder}`])
    peer.program = distFile('are.js')
    await peer.json(...args)
    const urls = readdirSync(folder).flatMap(file =>
      JSON.parse(readFileSync(join(folder, file), 'utf8')).result.map(({ url }) => url),
    )
    return [
      ...new Set(urls.flatMap(url => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? [])),
    ]
  }

  it('is none of networking, cryptography, archives or the HTTP server, if it only asks a peer', async () => {
    const [a] = await lab.network('a')
    for (const command of ['status', 'peers', 'invite']) {
      const packages = await packagesOf(a.home, command)
      assert.ok(packages.includes('commander'), `${command} loaded only ${packages}`)
      assert.deepEqual(
        packages.filter(name => heavy.test(name)),
        [],
        command,
      )
    }
  })
})
