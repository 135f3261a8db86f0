import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { type Command, Option } from 'commander'
import { shortened } from '../../../../agents/formats/shortened.ts'
import { writePrivateFile } from '../../../home/private-file.ts'
import { consoleLimits, minute } from '../../../limits.ts'
import type { InputOf, ProgressOf } from '../../api/operations.ts'
import { wholeNumber } from '../parsers.ts'
import type { Session } from '../session.ts'
import { colours, counted, note, noteColours, oneLine, safe, say } from '../terminal.ts'

type Sniffed = ProgressOf<'sniff'>
type Traffic = Sniffed['traffic'][number]

const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' }

export function addConsoleCommands(program: Command, session: Session): void {
  program
    .command('console')
    .description('open the web console, signed in')
    .option('--no-open', 'only print the link, as --json does')
    .action(async ({ open }: { open: boolean }) => {
      const link = await session.client.call('console', {})
      session.print(link, ({ url }) => {
        say(url)
        note(`This link signs in one browser, within ${consoleLimits.ticketMs / minute} minutes.`)
      })
      if (open && !session.isJson) await openInBrowser(link.url, session.client.home.folder)
    })

  program
    .command('sniff')
    .description("watch your agents' messages and hand-overs, at every peer")
    .option('--agent <name>', 'a full name, or its start: CRAgent')
    .option('--conversation <id>', "a conversation's id, or its protocol")
    .addOption(
      new Option('--only <kind>', 'default: messages and ports').choices([
        'messages',
        'ports',
        'hops',
      ]),
    )
    .option('--count <n>', 'stop after this many', wholeNumber(1))
    .action(async ({ count = Infinity, ...filter }: InputOf<'sniff'> & { count?: number }) => {
      const enough = new AbortController()
      let left = count
      const show = ({ traffic, dropped, coverage }: Sniffed): void => {
        if (coverage) showCoverage(coverage)
        for (const one of traffic.slice(0, left)) session.print(one, () => say(lineOf(one)))
        if (dropped > 0) {
          const warning = `${counted(dropped, 'line')} dropped: too fast. Narrow it with --agent.`
          session.print({ kind: 'dropped', count: dropped }, () =>
            note(noteColours.yellow(warning)),
          )
        }
        left = Math.max(left - traffic.length, 0)
        if (left === 0) enough.abort()
      }
      await session.client.call('sniff', filter, show, enough.signal).catch(error => {
        if (!enough.signal.aborted) throw error
      })
    })
}

/** Through a private file, since every user of the machine can read a command's arguments. */
async function openInBrowser(url: string, folder: string): Promise<void> {
  const page = join(folder, 'console.html')
  await writePrivateFile(page, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">`)
  const opener = process.env.BROWSER || (openers[process.platform] ?? 'xdg-open')
  note('If no browser opens, paste it into one.')
  spawn(opener, [page], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref()
}

function showCoverage({ watched, unwatched }: NonNullable<Sniffed['coverage']>): void {
  note(noteColours.dim(`Watching ${watched.join(', ') || 'no peer'}. Ctrl-C stops.`))
  for (const { peer, reason } of unwatched)
    note(noteColours.yellow(safe(`Not watching ${peer}. ${reason}`)))
}

function lineOf(traffic: Traffic): string {
  const [label, ...details] = wordsFor(traffic)
  const time = new Date(traffic.at).toISOString().slice(11, 23)
  const route = oneLine(`${traffic.from} → ${traffic.to}`)
  const detail = oneLine(details.filter(Boolean).join(' '))
  if (!process.stdout.isTTY) return [time, route, oneLine(label), detail].join('\t')
  const paint = traffic.kind === 'message' ? colours.bold : colours.cyan
  return [colours.dim(time), route, paint(oneLine(label)), shortened(detail, 120)].join('  ')
}

function wordsFor(traffic: Traffic): [label: string, ...details: (string | undefined)[]] {
  if (traffic.kind === 'message') {
    const { performative, conversationId, content = "(another owner's content)" } = traffic
    return [performative, conversationId && `[${conversationId}]`, content]
  }
  const which = `${traffic.agent} (hop ${traffic.hop})`
  return traffic.kind === 'hop' ? ['hop', which] : [traffic.port, which, traffic.refusal]
}
