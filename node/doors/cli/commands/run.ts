import { type Command, InvalidArgumentError, Option } from 'commander'
import { showNewSchedule } from '../../../apps/fleet/commands/schedules.ts'
import { messageOf } from '../../../errors.ts'
import type { InputOf } from '../../api/operations.ts'
import { absolute, json, repeated, seconds, wholeNumber } from '../parsers.ts'
import { failIfRefused, firstLine, groupOption, showPeerRows } from '../peer-rows.ts'
import { exitCodes, type Session } from '../session.ts'
import { note, noteColours, safe, say, table } from '../terminal.ts'
import { showResult, type Waiting, withWaiting } from './agents.ts'

interface RunOptions extends Waiting {
  args?: { value: unknown }
  name?: string
  resource?: string[]
  expires?: number
  maxHops?: number
  at?: string[]
  group?: string
  cron?: string
  tz?: string
  overlap?: InputOf<'schedule'>['overlap']
  catchUp?: number
}

export function addRunCommand(program: Command, session: Session): void {
  withWaiting(program.command('run'), 'the result')
    .description('sign and launch the agent that a .ts or .js file exports')
    .argument('<file>')
    .option('--args <json>', 'what start() receives', json)
    .option('--name <name>', 'make a long-lived agent, NAME@peer; with --cron, name the schedule')
    .option('--resource <path>', 'a file or folder that travels with it; may be repeated', repeated)
    .option(
      '--expires <seconds>',
      'end it after this long (default: 30 days, or never with --name or --group)',
      seconds,
    )
    .option(
      '--max-hops <n>',
      'how often it may move (default: 10 million, or without end with --name or --group)',
      wholeNumber(1),
    )
    .option('--at <peer>', 'start it there, or with "all" at every peer; may be repeated', addPeers)
    .addOption(groupOption('put it in a group, for agents, events, upgrade and kill'))
    .addOption(
      new Option('--cron <expression>', "launch it at these times, such as '30 2 * * *'").conflicts(
        ['wait', 'timeout'],
      ),
    )
    .option('--tz <zone>', "with --cron: such as Europe/Berlin (default: the peer's own zone)")
    .addOption(
      new Option(
        '--overlap <rule>',
        'with --cron: what to do if the last run has not ended (default: skip)',
      ).choices(['skip', 'replace', 'allow']),
    )
    .option(
      '--catch-up <seconds>',
      'with --cron: how late a missed run may start (default: however late)',
      seconds,
    )
    .action(async (file: string, options: RunOptions, command: Command) => {
      const { cron, tz, overlap, catchUp: catchUpMs, group } = options
      if (cron === undefined && (tz ?? overlap ?? catchUpMs) !== undefined)
        command.error('error: --tz, --overlap and --catch-up need --cron')
      if (cron !== undefined) await checkTiming(command, cron, tz)
      const { bundleAgent } = await import('../../bundling/bundle-agent.ts')
      const launch = {
        ...(await bundleAgent(file)),
        args: options.args?.value,
        name: options.name,
        resources: absolute(options.resource),
        lifetimeMs: options.expires,
        maxHops: options.maxHops,
      }
      const at = options.at?.some(peer => peer.toLowerCase() === 'all') ? 'all' : options.at
      if (cron !== undefined) {
        const input = { ...launch, at, group, cron, tz, overlap, catchUpMs } as const
        await makeSchedule(session, input)
      } else if (at === undefined && group === undefined) {
        const launched = await session.client.call('run', launch)
        if (options.wait) await awaitOne(session, launched.agent, options)
        else session.print(launched, ({ agent }) => say(agent))
      } else await runAt(session, { ...launch, at, group }, options)
    })
}

async function checkTiming(command: Command, cron: string, tz = 'UTC'): Promise<void> {
  const { checkedTiming } = await import('../../../platform/cron.ts')
  try {
    checkedTiming({ cron, tz }, Date.now())
  } catch (error) {
    command.error(`error: ${messageOf(error)}`)
  }
}

async function makeSchedule(session: Session, input: InputOf<'schedule'>): Promise<void> {
  const made = await session.client.call('schedule', input)
  session.print(made, showNewSchedule)
  // Whoever repeats the command to change the code would have two jobs each night.
  const first = /^(.+)-\d+$/.exec(made.schedule)?.[1]
  if (first === undefined || (input.name ?? input.group) !== undefined) return
  const remedy = `To change that one instead, remove this and add --name ${first}.`
  note(safe(`The schedule ${first} goes on too. ${remedy}`))
}

function addPeers(text: string, earlier: string[] = []): string[] {
  const peers = text.split(',').map(peer => peer.trim())
  if (!peers.includes('')) return [...earlier, ...peers]
  throw new InvalidArgumentError("Give a peer's name, several with commas between, or all.")
}

function awaitOne(session: Session, agent: string, waiting: Waiting): Promise<void> {
  note(noteColours.dim(`Launched ${agent}`))
  return showResult(session, agent, waiting)
}

async function runAt(session: Session, input: InputOf<'run-at'>, waiting: Waiting): Promise<void> {
  const { group, agents } = await session.client.call('run-at', input)
  const only = input.at !== 'all' && agents.length === 1 ? agents[0] : undefined
  failIfRefused(agents)
  if (agents.some(({ status }) => status === 'refused'))
    note('A refused agent is offered again until its peer takes it, or it is killed.')
  const kept = agents.filter(({ isNew }) => !isNew).map(({ peer }) => peer)
  if (kept.length > 0) {
    const hint = `\`are upgrade --group ${group} FILE\` changes the code.`
    note(`${group} already had an agent for ${kept.join(', ')}, which is left as it is. ${hint}`)
  }
  if (!waiting.wait) {
    session.print({ agent: only?.agent, group, agents }, () => {
      if (!only || group !== undefined) return showPeerRows(agents, group)
      say(only.agent)
      if (only.status === 'waiting') note(`${only.reason} The agent starts once it is there.`)
    })
    return
  }
  for (const { agent, status, reason } of agents) {
    if (status === 'waiting') note(noteColours.dim(`${agent} waits: ${reason}`))
  }
  // What counts now is how they end.
  process.exitCode = exitCodes.done
  if (only) return awaitOne(session, only.agent, waiting)
  const resultOf = async ({ agent, peer }: (typeof agents)[number]) => ({
    peer,
    ...(await session.client.call('result', { agent, wait: true, timeoutMs: waiting.timeout })),
  })
  const outcomes = await Promise.all(agents.map(resultOf))
  const inWords = (outcome: (typeof outcomes)[number]): string => {
    if ('result' in outcome) return safe(JSON.stringify(outcome.result) ?? 'null')
    return 'error' in outcome ? `error: ${firstLine(outcome.error)}` : 'still running'
  }
  session.print({ group, agents: outcomes }, () =>
    table(
      ['PEER', 'AGENT', 'RESULT'],
      outcomes.map(outcome => [outcome.peer, outcome.agent, inWords(outcome)]),
    ),
  )
  if (outcomes.some(outcome => 'running' in outcome)) process.exitCode = exitCodes.stillRunning
  if (outcomes.some(outcome => 'error' in outcome)) process.exitCode = exitCodes.failed
}
