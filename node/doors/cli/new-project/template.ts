// What `are new` writes.
import { release } from '../../../release.ts'

const agent = `// Asks every peer how many packages it has: are run agent.ts --wait
import type { Host, Trip } from 'are-agents/agent'

/** A step: it runs at a peer, and only its value travels. */
export async function count(host: Host) {
  return host.use('warehouse').count()
}

/** The body: it decides, and goes on where it was after a crash. */
export default async function census(trip: Trip) {
  const packages: Record<string, number | null> = {}
  for (const row of await trip.each(trip.peers({ all: true }), count)) {
    if ('error' in row) trip.log(row.error.message)
    packages[row.peer] = 'value' in row ? row.value : null
  }
  return packages
}
`

const test = `// JavaScript, which Node runs as it is. The tsconfig.json beside it gives it types.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startNetwork } from 'are-agents/testing'

const file = new URL('../agent.ts', import.meta.url)

async function twoPeers() {
  const network = await startNetwork(['a', 'b'])
  network.peers.a.stub('warehouse', { count: () => 3 })
  // A whole step can be stubbed too.
  network.peers.b.stubStep('count', () => 5)
  return { network, ...network.peers }
}

test('counts the packages of every peer', async () => {
  const { a } = await twoPeers()
  const agent = await a.run(file)
  assert.deepEqual(await a.result(agent), { a: 3, b: 5 })
})

test('waits a while for a peer that is off', async () => {
  const { network, a, b } = await twoPeers()
  await b.crash()
  const agent = await a.run(file)
  await network.advance(5000)
  await b.restart()
  assert.deepEqual(await a.result(agent), { a: 3, b: 5 })
})

test('goes on without a peer that it cannot reach', async () => {
  const { network, a } = await twoPeers()
  await network.cut('a', 'b')
  const agent = await a.run(file)
  assert.deepEqual(await a.result(agent), { a: 3, b: null })
})
`

/** The sandbox has neither Node's globals nor a browser's. */
const agentConfig = {
  compilerOptions: {
    target: 'ES2023',
    lib: ['ES2023'],
    module: 'preserve',
    types: ['are-agents/globals'],
    strict: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
  },
  exclude: ['node_modules', 'test'],
}

const testConfig = {
  extends: '../tsconfig.json',
  compilerOptions: { types: ['node'], checkJs: true },
  exclude: [],
}

const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`

/** The text of each file, by its path in the project. */
export function projectFiles(folderName: string): Map<string, string> {
  const words = folderName.toLowerCase().match(/[a-z0-9]+/g) ?? ['agent']
  const manifest = {
    name: words.join('-').slice(0, 214),
    private: true,
    type: 'module',
    scripts: { test: 'node --test', typecheck: 'tsc && tsc -p test' },
    devDependencies: {
      '@types/node': '^20.19.0',
      'are-agents': `^${release}`,
      typescript: '~6.0.0',
    },
  }
  return new Map([
    ['agent.ts', agent],
    ['test/agent.test.js', test],
    ['package.json', json(manifest)],
    ['tsconfig.json', json(agentConfig)],
    ['test/tsconfig.json', json(testConfig)],
    ['.gitignore', 'node_modules/\n'],
  ])
}
