import { resolve } from 'node:path'
import type { Command } from 'commander'
import { repeated, seconds, wholeNumber } from '../../../doors/cli/parsers.ts'
import { exitCodes, type Session } from '../../../doors/cli/session.ts'
import { note, say, table } from '../../../doors/cli/terminal.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { miningRequestOf } from '../mining-request.ts'
import type { HistoryRow, Mined } from '../operations/mining-views.ts'
import { canAsk, followMining } from './mining-progress.ts'
import { showAdvice, showGoingOn, showMined } from './mining-view.ts'

interface Following {
  out?: string
  timeout?: number
}

interface Options extends Following {
  example?: string[]
  server?: string
  trace?: boolean
  input: boolean
}

const example = `
Example:
  are mine "strip the html tags, then make a url slug" \\
    --example '"<h1>Hello Big World</h1>" => "hello-big-world"' --out slug`

const outHelp = 'write the package into this new or empty folder'
const timeoutHelp = 'stop waiting by then; the task goes on'

export function addMiningCommands(program: Command, session: Session): void {
  program
    .command('mine')
    .description('compose packages into a tested program, from words and examples')
    .argument('<request...>', 'what the function is to do, in English')
    .option('--example <example>', 'ARGUMENTS => RESULT that it must give; repeatable', repeated)
    .option('--out <dir>', outHelp, folder)
    .option('--server <peer>', 'the peer that does the work (default: this one)')
    .option('--trace', "print the agents' messages as XML, on standard error")
    .option('--no-input', 'never ask a question, even on a terminal')
    .option('--timeout <seconds>', timeoutHelp, seconds)
    .addHelpText('after', example)
    .action(async (words: string[], options: Options, command: Command) => {
      const { example: examples, out, server, trace, timeout: timeoutMs } = options
      const request = words.join(' ')
      try {
        miningRequestOf(request, examples)
      } catch (error) {
        command.error(`error: ${messageOf(error)}`)
      }
      const attended = options.input && canAsk()
      const input = { request, examples, out, server, trace, timeoutMs, attended }
      const { onProgress, stop } = followMining(session, trace)
      await show(session, session.client.call('mine', input, onProgress).finally(stop))
    })

  program
    .command('history')
    .description('list your mining requests, or wait for one and show its result')
    .argument('[id]', "a request's number", wholeNumber(1))
    .option('--out <dir>', outHelp, folder)
    .option('--timeout <seconds>', timeoutHelp, seconds)
    .action(async (id: number | undefined, { out, timeout }: Following, command: Command) => {
      if (id === undefined) {
        if (out) command.error('error: --out needs the number of a request.')
        return session.print(await session.client.call('history', {}), showHistory)
      }
      const { onProgress, stop } = followMining(session)
      const input = { id, out, timeoutMs: timeout }
      await show(session, session.client.call('mine-result', input, onProgress).finally(stop))
    })

  program
    .command('accept')
    .description('say that a mined program is right, so that it is preferred')
    .argument('<id>', "the request's number", wholeNumber(1))
    .option('--share', 'let other members have its words and program, but not its examples')
    .action(async (id: number, { share }: { share?: boolean }) => {
      session.print(await session.client.call('accept', { id, share }), ({ shared }) =>
        say(`Accepted request ${id}. It is ${shared ? 'shared with the members' : 'private'}.`),
      )
    })

  program
    .command('reject')
    .description('say that a mined program is wrong')
    .argument('<item>', 'the number of a mining request')
    .action(async (item: string, _: unknown, command: Command) => {
      const id = Number(item)
      if (!/^\d{1,15}$/.test(item.trim()) || id === 0)
        command.error('error: give the number of a mining request, as `are history` lists it')
      session.print(await session.client.call('reject', { id }), () =>
        say(`Rejected request ${id}. Mine it again for another program.`),
      )
    })

  program
    .command('cancel')
    .description('end a mining request that is under way')
    .argument('<id>', "the request's number", wholeNumber(1))
    .option('--task', "the number is of `are tasks`: end anyone's task at this peer")
    .action(async (id: number, { task }: { task?: boolean }) => {
      const { client } = session
      const ended = task
        ? client.call('task-cancel', { task: id })
        : client.call('mine-cancel', { id })
      session.print(await ended, () => say(`Cancelled ${task ? 'task' : 'request'} ${id}.`))
    })

  program
    .command('forget')
    .description('take a request out of your history')
    .argument('<id>', "the request's number", wholeNumber(1))
    .action(async (id: number) => {
      session.print(await session.client.call('forget', { id }), () => say(`Forgot request ${id}.`))
    })

  program
    .command('tasks')
    .description("list this peer's mining tasks, or your own at another")
    .option('--server <peer>', 'the peer that did the work')
    .action(async ({ server }: { server?: string }) => {
      session.print(await session.client.call('tasks', { server }), tasks => {
        if (tasks.length === 0) note('There are no tasks. `are mine` makes one.')
        const rows = tasks.map(({ task, from, status, elapsedMs, request, detail }) => [
          ...[task, from, status],
          elapsedMs === undefined ? '' : `${(elapsedMs / 1000).toFixed(1)} s`,
          detail ? `${request} → ${detail}` : request,
        ])
        table(['TASK', 'FROM', 'STATUS', 'TIME', 'REQUEST'], rows)
      })
    })
}

function folder(path: string): string {
  return resolve(path)
}

async function show(session: Session, mining: Promise<Mined>): Promise<void> {
  process.once('SIGINT', () => {
    const { id } = session.subject as { id?: number }
    if (id !== undefined) showGoingOn(id)
    process.kill(process.pid, 'SIGINT')
  })
  const mined = await mining.catch(error => {
    const { id } = session.subject as { id?: number }
    if (id === undefined || !(error instanceof AreError)) throw error
    const remedy = `Then \`are history ${id} --out DIR\` takes the request up again.`
    throw new AreError(error.code, `${error.message} ${remedy}`)
  })
  session.print(mined, showMined)
  showAdvice(mined)
  if ('error' in mined) process.exitCode = exitCodes.failed
  if (mined.status === 'running') process.exitCode = exitCodes.stillRunning
}

function showHistory(rows: HistoryRow[]): void {
  if (rows.length === 0) note('There are no requests. `are mine` makes one.')
  table(
    ['ID', 'STATUS', 'REQUEST'],
    rows.map(({ id, status, cancelled, verdict, shared, request, expression }) => [
      id,
      shared ? 'shared' : (verdict ?? (cancelled ? 'cancelled' : status)),
      expression ? `${request} → ${expression}` : request,
    ]),
  )
}
