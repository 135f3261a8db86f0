import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { type Command, Option } from 'commander'
import { writePrivateFile } from '../../../home/private-file.ts'
import { consoleLimits, minute } from '../../../limits.ts'
import type { InputOf, ProgressOf } from '../../api/operations.ts'
import { wholeNumber } from '../parsers.ts'
import type { Session } from '../session.ts'
import { colours, counted, note, noteColours, safe, say } from '../terminal.ts'

type Sniffed = ProgressOf<'sniff'>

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
    .description('print the messages and hand-overs of your agents as they happen, at every peer')
    .option('--agent <name>', 'a full name, or its start: CRAgent')
    .option('--conversation <id>', "a conversation's id, or its protocol")
    .addOption(new Option('--only <kind>').choices(['messages', 'ports', 'hops']))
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

function lineOf(traffic: Sniffed['traffic'][number]): string {
  const plain = (text = ''): string => safe(text).replace(/[\n\t]+/g, ' ')
  const [label, ...details] =
    traffic.kind === 'port'
      ? [colours.cyan(traffic.port), `${traffic.agent}, hop ${traffic.hop}`, traffic.refusal]
      : [
          colours.bold(plain(traffic.performative)),
          traffic.conversationId && `[${traffic.conversationId}]`,
          traffic.content ?? "(another owner's content)",
        ]
  const time = colours.dim(new Date(traffic.at).toISOString().slice(11, 23))
  const route = plain(`${traffic.from} → ${traffic.to}`)
  const detail = plain(details.filter(Boolean).join(' '))
  if (!process.stdout.isTTY) return [time, route, label, detail].join('\t')
  return `${time}  ${route}  ${label}  ${detail.length > 120 ? `${detail.slice(0, 119)}…` : detail}`
}
