import { linesOf } from '../../../platform/lines.ts'
import '../../../platform/polyfill.ts'
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Command } from 'commander'
import { Client } from '../../../doors/cli/client.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { counted, note, noteColours } from '../../../doors/cli/terminal.ts'
import { AreError } from '../../../errors.ts'
import { homeAt } from '../../../home/layout.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { installedPackages } from './installed-packages.ts'
import { followSearch } from './search-progress.ts'
import { showResults } from './search-view.ts'

const names = ['lab-1', 'lab-2', 'lab-3'] as const
const words = 'glob matcher'
/** The word spares the demo a first look at all the other packages. */
const byExample = { words: 'bump', example: '"1.2.3", "minor" => "1.3.0"' }

const nextSteps = `
Try it on your own machines:

  are up                        on the first one; leave it running
  are invite                    prints a token for one more machine
  are up --join TOKEN           on that machine
  are add node_modules          on each
  are search "parse yaml"       on any
  are run ${distFile('../examples/census.ts')} --wait`

export function addDemoCommand(program: Command, session: Session): void {
  program
    .command('demo')
    .description('watch a search travel between three peers in a temporary folder')
    .action(async () => {
      const folder = await mkdtemp(join(tmpdir(), 'are-demo-'))
      const children: ChildProcess[] = []
      const interruption = Promise.withResolvers<never>()
      const interrupt = (): void =>
        interruption.reject(new AreError('unreachable', 'The demo was interrupted.'))
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, interrupt)
      try {
        await Promise.race([perform(folder, children, session), interruption.promise])
      } finally {
        const running = children.filter(
          child => child.exitCode === null && child.signalCode === null,
        )
        await Promise.all(running.map(child => child.kill() && once(child, 'exit')))
        await rm(folder, { recursive: true, force: true, maxRetries: 3 })
      }
      note(`\nThe peers have stopped, and their folder is gone.\n${nextSteps}`)
    })
}

async function perform(folder: string, children: ChildProcess[], session: Session): Promise<void> {
  const start = async (name: string, token?: string): Promise<Client> => {
    const home = homeAt(join(folder, name))
    const flags = [
      '--home',
      home.folder,
      '--name',
      name,
      '--listen',
      '/ip4/127.0.0.1/tcp/0',
      '--no-mdns',
    ]
    const joining = token === undefined ? [] : ['--join', token]
    const command = [
      distFile('are.js'),
      'up',
      '--json',
      '--log-level',
      'error',
      ...flags,
      ...joining,
    ]
    const child = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] })
    children.push(child)
    for await (const line of linesOf(child.stdout, { closes: false })) {
      if ('error' in JSON.parse(line)) break
      note(`  ${name} is up (pid ${child.pid})`)
      return new Client(home)
    }
    throw new AreError('internal', `The demo's peer ${name} did not start.`)
  }

  note(noteColours.bold('Starting three peers on loopback'))
  const [founder, ...others] = names
  const first = await start(founder)
  const joined = others.map(async name => start(name, (await first.call('invite', {})).token))
  const clients = [first, ...(await Promise.all(joined))]

  note(noteColours.bold('\nStocking them with the packages that ARE itself has installed'))
  const packages = installedPackages()
  const stock = async (client: Client, at: number): Promise<void> => {
    const { added } = await client.call('add', {
      paths: packages.filter((_, index) => index % names.length === at),
    })
    note(`  ${names[at]} holds ${counted(added, 'package')}`)
  }
  await Promise.all(clients.map(stock))

  note(noteColours.bold(`\n$ are search "${words}"`))
  session.print(await first.call('search', { words, limit: 5 }, followSearch()), showResults)
  // --json prints one value.
  if (session.isJson) return

  note(noteColours.bold(`\n$ are search ${byExample.words} --example '${byExample.example}'`))
  const question = { words: byExample.words, examples: [byExample.example] }
  session.print(await first.call('search', question, followSearch()), showResults)
}
