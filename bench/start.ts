// How long a peer takes to start, and a command to answer.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { MiB } from '../node/limits.ts'
import { distFile } from '../node/platform/sandbox/dist-file.ts'
import type { PeerProcess } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { memoryBytesOf } from './process-usage.ts'
import { elapsedMs, inTurns, repeated } from './timing.ts'

const commandRuns = 21

/** Extra certificates would add the same time to both sides of the ratio, and flatter it. */
export function nodeMs(...args: string[]): Promise<number> {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined }
  return elapsedMs(() => promisify(execFile)(process.execPath, args, { env, maxBuffer: 256 * MiB }))
}

export function commandMs({ home }: PeerProcess, ...args: string[]): Promise<number> {
  return nodeMs(distFile('are.js'), '--home', home, ...args)
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const [peer] = await lab.network('a')
  const restartMs = async (): Promise<number> => {
    await peer.kill('SIGTERM')
    return elapsedMs(() => peer.up())
  }
  report.figure('are up, until it is ready', 'ms', await repeated(restartMs))

  const times = await inTurns(
    {
      bare: () => nodeMs('-e', '0'),
      status: () => commandMs(peer, 'status'),
      peers: () => commandMs(peer, 'peers'),
      agents: () => commandMs(peer, 'agents'),
    },
    commandRuns,
  )
  const bareMs = report.figure('node -e 0', 'ms', times.bare)
  const statusMs = report.figure('are status', 'ms', times.status)
  report.figure('are peers', 'ms', times.peers)
  report.figure('are agents', 'ms', times.agents)
  report.figure('The peer, resident', 'MiB', [memoryBytesOf(peer, 'VmRSS') / MiB])
  report.target('are status', statusMs / bareMs, '× node -e 0', { atMost: 3 })
}
