import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startNetwork } from '../../../../node/testing/index.ts'

const folder = mkdtempSync(join(tmpdir(), 'are-journeys-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))

/** A file named `job.ts`, whose first line is the source's first. */
export function fileOf(source: string): string {
  const file = join(mkdtempSync(join(folder, 'j')), 'job.ts')
  writeFileSync(file, source.replace(/^\n/, ''))
  return file
}

/**
 * Three peers, each with the service `world`. Its job `look(ms)` takes that long, and `change(what,
 * ms)` is recorded in `changes` as it begins. `cancelled` has the peers at which a job was aborted.
 */
export async function scene(options = {}) {
  const network = await startNetwork(['a', 'b', 'c'], options)
  const changes: string[] = []
  const looks: string[] = []
  const cancelled: string[] = []
  for (const peer of Object.values(network.peers)) {
    const { machine } = peer
    const pause = (ms, signal) =>
      new Promise((resolve, reject) => {
        const abort = () => {
          cancelled.push(peer.name)
          reject(signal.reason)
        }
        signal.addEventListener('abort', abort)
        machine.after(ms ?? 0, () => {
          signal.removeEventListener('abort', abort)
          resolve(peer.name)
        })
      })
    const job = {
      kind: 'job',
      level: 'member',
      args: { safeParse: data => ({ success: true, data }) },
    }
    machine.stub('world', {
      look: { ...job, run: ([ms], _, signal) => looks.push(peer.name) && pause(ms, signal) },
      change: {
        ...job,
        changes: () => true,
        run: ([what, ms], _, signal) => changes.push(`${what}@${peer.name}`) && pause(ms, signal),
      },
    })
  }
  const run = (source: string, args?: unknown) => network.peers.a.run(fileOf(source), { args })
  const result = async (source: string, args?: unknown) =>
    network.peers.a.result(await run(source, args))
  return { network, ...network.peers, changes, looks, cancelled, run, result }
}

/** Steps for the service above, on one line so that a source's own lines keep their numbers. */
export const steps =
  `export const look = (host, ms) => host.use('world').look(ms); ` +
  `export const change = (host, [what, ms]) => host.use('world').change(what, ms); ` +
  `const codeOf = work => work.then(value => value, error => error.code);`
