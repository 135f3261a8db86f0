// Everyday features through the command and the API, at a usual size and at ten times that.
// `connect` and the console call the same API.
import { bundleAgent } from '../node/doors/bundling/bundle-agent.ts'
import type { Lab, PeerProcess } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { elapsedMs, repeated } from './timing.ts'

interface Scene {
  lab: Lab
  peer: PeerProcess
  times: number
}

/** Fills the peer, and gives what there is to time. */
type Feature = (scene: Scene) => Promise<Record<string, () => Promise<unknown>>>

const agentFile = (name: string): string => `${import.meta.dirname}/agents/${name}`

const features: Feature[] = [
  async ({ peer, times }) => {
    const counter = await bundleAgent(agentFile('counter.ts'))
    for (let made = 0; made < 40 * times; made++) await peer.client.call('run', counter)
    return {
      'are agents, of 40': () => peer.json('agents'),
      'The agents through the API': () => peer.client.call('agents', {}),
      "The console's list of agents": () => peer.client.call('find-agents', {}),
    }
  },
  async ({ peer, times }) => {
    const run = async (): Promise<string> => {
      const agent = await peer.launch(agentFile('crowd.ts'), { args: 500 * times })
      await peer.result(agent)
      return agent
    }
    const agent = await run()
    return {
      'A journey with 500 events and lines, and a map of 50': run,
      'are events, of 500': () => peer.json('events', agent),
      'are logs, of 500': () => peer.json('logs', agent),
      'are inspect': () => peer.json('inspect', agent),
    }
  },
  async ({ lab, peer, times }) => {
    const folder = `files-${times}`
    for (let made = 0; made < 50 * times; made++)
      lab.file(`${folder}/${made % 7}/${made}.txt`, 'text\n')
    lab.file(`copies-${times}/.keep`, '')
    await peer.json('share', 'files', lab.path(folder))
    await peer.json('share', 'copies', lab.path(`copies-${times}`), '--write')
    let copies = 0
    const count = `{ let n = 0; for await (const _ of host.files.eachLine('files', '**')) n++; return n }`
    return {
      'are cp, of 50 small files': () =>
        peer.json('cp', lab.path(folder), `${peer.name}:copies/${++copies}`),
      'are each, with eachLine over them': () => peer.json('each', `(async () => ${count})()`),
    }
  },
  async ({ lab, peer, times }) => {
    const definition = 'Note be process. Note have write. Write be task.'
    await peer.json('workflow', 'define', lab.file('note.tacl', definition))
    const start = (): Promise<unknown> => peer.client.call('workflow-start', { process: 'Note' })
    for (let made = 0; made < 20 * times; made++) await start()
    return {
      'are agenda, of 20 processes': () => peer.json('agenda'),
      'The agenda through the API': () => peer.client.call('agenda', {}),
      'Starting one more process': start,
    }
  },
]

export async function measure({ lab, report }: Bench): Promise<void> {
  const usualMs = new Map<string, number>()
  for (const times of [1, 10]) {
    const [peer] = await lab.network(`x${times}`)
    for (const feature of features) {
      for (const [name, work] of Object.entries(await feature({ lab, peer, times }))) {
        const runs = await repeated(() => elapsedMs(work), 3)
        const ms = report.figure(times === 1 ? name : `${name}, × 10`, 'ms', runs)
        const usual = usualMs.get(name)
        if (usual)
          report.target(name, ms / usual, '× the time, at ten times the size', { atMost: 10 })
        else usualMs.set(name, ms)
      }
    }
    await peer.kill()
  }
}
