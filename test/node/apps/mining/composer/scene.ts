import { pino } from 'pino'
import type { CompositionOutcome } from '../../../../../agents/apps/mining/formats/composition.ts'
import type { Program } from '../../../../../agents/apps/mining/formats/program.ts'
import { parseExample } from '../../../../../agents/apps/packages/formats/example.ts'
import { packages as packagesApp } from '../../../../../node/apps/packages/app.ts'
import { type OpenPeer, openPeer } from '../../../../../node/peer.ts'
import { Lab } from '../../../../end-to-end/processes.ts'

export type Packages = Record<string, [manifest: object, index: string, files?: object]>

/** One peer in this process, with these packages, for the present suite. */
export function useComposer(packages: Packages) {
  const lab = new Lab()
  const scene = { lab, peer: undefined as unknown as OpenPeer, ask, compose }

  before(async () => {
    const options = { home: lab.path('home'), listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }
    scene.peer = await openPeer({ ...options, name: 'here' }, pino({ level: 'silent' }))
    const folders = Object.entries(packages).map(([name, [manifest, index, files]]) =>
      lab.package(
        `sources/${name}`,
        { name, type: 'module', ...manifest },
        { 'index.js': index, ...files },
      ),
    )
    await scene.peer.apps.partsOf(packagesApp).warehouse.add(folders)
  })

  after(async () => {
    await scene.peer.stop()
    await scene.peer.closed
    await lab.close()
  })

  function ask(
    name: 'search' | 'check',
    request: object,
    agent = 'asker@here',
    guest?: string,
  ): Promise<any> {
    const { core } = scene.peer
    const method: any = core.services.get('composer')![name]
    const caller = {
      agent,
      owner: guest ?? core.members.self.owner,
      level: guest ? 'guest' : 'owner',
    }
    return method.run(method.args.parse([request]), caller, new AbortController().signal)
  }

  /** Every part gets the same candidates. */
  async function compose(text: string, examples: string[], names: string[], more: object = {}) {
    const candidates = names.map(name => ({ name, version: '1.0.0' }))
    const parts = text.split(', then ').map(words => ({ words, candidates }))
    const request = { text, examples: examples.map(parseExample), parts, ...more }
    for (let cursor; ; ) {
      const report: any = await ask('search', { ...request, cursor })
      if (report.outcome) return { ...(report.outcome as CompositionOutcome), ...report } as any
      cursor = report.cursor
    }
  }

  return scene
}

/** A program that calls these packages' default exports, one on the other's result. */
export function chainOf(...names: string[]): Program {
  const steps = names.map((name, at) => ({
    callee: {
      ...{ kind: 'export' as const, name, version: '1.0.0' },
      ...{ export: 'default', subpath: '', keys: ['default'] },
    },
    operands: [at === 0 ? { input: 0 } : { step: at - 1 }],
  }))
  return { format: 1, inputs: 1, steps }
}
