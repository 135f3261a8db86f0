import type { Command } from 'commander'
import { seconds, wholeNumber } from '../parsers.ts'
import { exitCodes, type Session } from '../session.ts'
import { colours, counted, fields, note, safe, say, showValue, table } from '../terminal.ts'

const orders = [
  {
    name: 'suspend',
    description: "stop an agent's turns; its mail and timers wait",
    done: 'is suspended',
  },
  { name: 'resume', description: 'let a suspended agent go on', done: 'goes on' },
] as const

export function addManagementCommands(program: Command, session: Session): void {
  const onAgent = (name: string, description: string): Command =>
    program.command(name).description(description).argument('<agent>')

  onAgent('inspect', "show an agent's state, timers, conversations and failed events").action(
    async (agent: string) => {
      session.print(await session.client.call('inspect', { agent }), found => {
        fields([
          ['agent', found.version ? `${found.agent}, version ${found.version}` : found.agent],
          [
            'state',
            `${found.state} at ${found.at}, after ${counted(found.turns, 'turn')} and ${counted(found.hop, 'hop')}`,
          ],
          ['mail', `${found.inbox} unread, ${found.outbox} unconfirmed`],
          [
            'limits',
            `expires ${found.expiresAt ?? 'never'}; ${found.hopsLeft ?? 'unlimited'} hops left`,
          ],
        ])
        say(`\n${colours.bold('this.state')}`)
        showValue(found.data)
        if (found.timers.length > 0) say('')
        table(
          ['TIMER', 'DUE AT', 'METHOD'],
          found.timers.map(timer => [timer.id, timer.dueAt, timer.method]),
        )
        if (found.conversations.length > 0) say('')
        table(
          ['CONVERSATION', 'ROLE', 'STATE', 'TIMES OUT AT', 'WITH'],
          found.conversations.map(({ machine, role, state, dueAt = '-', partners }) => {
            return [machine, role, state, dueAt, partners.join(' ')]
          }),
        )
        const unlisted = found.openConversations - found.conversations.length
        if (unlisted > 0) say(`… and ${unlisted} more`)
        for (const { method, sender, failedAt, error } of found.setAside) {
          const cause = sender === undefined ? method : `${method}, from ${sender}`
          say(`\n${colours.bold('set aside')} ${safe(`${cause}, at ${failedAt}\n${error}`)}`)
        }
      })
    },
  )

  for (const { name, description, done } of orders) {
    onAgent(name, description).action(async (given: string) => {
      session.print(await session.client.call(name, { agent: given }), ({ agent, at }) =>
        say(`${agent} ${done} at ${at}.`),
      )
    })
  }

  program
    .command('kill')
    .description('end an agent, after its onEnd')
    .argument('<agent>')
    .action(async (given: string) => {
      session.print(await session.client.call('kill', { agent: given }), ({ agent, at }) =>
        say(`${agent} was killed at ${at}.`),
      )
    })

  onAgent('move', 'send an agent to another peer, without calling a method')
    .argument('<peer>')
    .action(async (given: string, peer: string) => {
      session.print(await session.client.call('move', { agent: given, peer }), ({ agent, at }) =>
        say(`${agent} is at ${at}.`),
      )
    })

  onAgent('retry', 'run the events whose turns failed again')
    .option('--discard', 'drop them instead')
    .action(async (given: string, { discard }: { discard?: boolean }) => {
      session.print(
        await session.client.call('retry', { agent: given, discard }),
        ({ agent, events }) =>
          say(`${discard ? 'Discarded' : 'Retried'} ${counted(events, 'event')} of ${agent}.`),
      )
    })

  onAgent('renew', 'give an agent and its family a new expiry and hop limit')
    .option(
      '--expires <seconds>',
      'from now (without options: 30 days, and 10 million more hops)',
      seconds,
    )
    .option('--max-hops <n>', 'counted from its launch', wholeNumber(1))
    .action(async (agent: string, { expires, maxHops }: { expires?: number; maxHops?: number }) => {
      const outcome = await session.client.call('renew', { agent, lifetimeMs: expires, maxHops })
      session.print(outcome, ({ renewed, expiresAt = 'never', maxHops = 'unlimited' }) =>
        say(
          `Renewed ${counted(renewed.length, 'agent')}: expires ${expiresAt}; ${maxHops} hops in all.`,
        ),
      )
      for (const { reason } of outcome.missed) note(safe(`Not renewed: ${reason}`))
      if (outcome.missed.length > 0) process.exitCode = exitCodes.failed
    })

  onAgent('recover', 'restart an agent from a copy, when its peer is gone for good')
    .option(
      '--from <checkpoint>',
      'use this checkpoint, even if the agent is alive',
      wholeNumber(0),
    )
    .action(async (given: string, options: { from?: number }) => {
      const recovered = await session.client.call('recover', {
        agent: given,
        checkpoint: options.from,
      })
      session.print(recovered, ({ agent, at, from }) =>
        say(`${agent} runs again at ${at}, from ${from}.`),
      )
      note(recovered.warning)
    })
}
