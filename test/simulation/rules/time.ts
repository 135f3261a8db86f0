// No one clock is trusted: by the world's true time, nothing fires, expires or is collected early.

import { decode } from '../../../agents/formats/state-codec.ts'
import type { TurnInput } from '../../../agents/formats/turn.ts'
import { agentLimits, clockLimits, mailLimits } from '../../../node/limits.ts'
import { keyOf } from '../../../node/platform/store/table.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import type { Committed } from './history.ts'

export class TimeRules {
  /** By how much more than one clock has been wrong. */
  slippedMs = (): number => 0
  /** The earliest true time for each timer, ask, letter and launch. */
  private readonly dueAt = new Map<string, number>()
  private readonly begunAt = new WeakMap<TurnInput, number>()
  /** For each machine, the downtime that it has taken on its date's word alone. */
  private readonly leadsMs = new Map<Machine, number>()
  private unprovenMs = 0
  private offers = 0

  constructor(private readonly world: World) {
    world.on('turnBegins', (_, input) => this.begunAt.set(input, world.timeline.now))
    world.on('sent', frame => {
      if (frame.kind === 'requestToSend') this.offers++
    })
    world.on('synced', (machine, changes) => {
      if (changes.has('clock/')) this.noteLead(machine)
      for (const [key, value] of changes) {
        if (value === undefined && key.startsWith(`retention/${keyOf('pointer', '')}`))
          world.fail(`Retention: ${machine.name} collected a pointer that is not a day old.`)
      }
    })
  }

  noteLaunch(home: Machine, born: number, lifetimeMs = agentLimits.lifetimeMs): void {
    this.expect(`launch ${home.name} ${born}`, this.world.timeline.now + lifetimeMs)
  }

  check({ agent, input, effects, fresh }: Committed): void {
    const now = this.begunAt.get(input)!
    for (const effect of effects) {
      if (effect.kind === 'after') this.expect(`timer ${effect.data}`, now + effect.delayMs)
      if (effect.kind === 'ask') this.expect(`ask ${agent.id} ${effect.id}`, now + effect.timeoutMs)
      if (effect.kind !== 'send') continue
      const { conversationId, expiresInMs = mailLimits.expiryMs } = effect.draft
      this.expect(`letter ${conversationId}`, now + expiresInMs)
    }
    if (agent.excused) return
    const judge = (what: string, key: string, graceMs = 0) => {
      const slackMs = graceMs + this.slippedMs() + (this.offers + 1) * clockLimits.agreementMs
      const earlyMs = Math.round((this.dueAt.get(key) ?? 0) - now)
      if (earlyMs > slackMs)
        this.world.fail(`Time: ${what} of ${agent.name} came ${earlyMs} ms early.`)
    }
    if (fresh?.kind === 'timer') judge('a timer', `timer ${fresh.data}`, this.unprovenMs)
    if (fresh?.kind === 'end' && fresh.reason === 'expired')
      judge('the end', `launch ${agent.home} ${Number.parseInt(input.processId, 10)}`)
    if (fresh?.kind !== 'message' || fresh.message.performative !== 'failure') return
    const { content, conversationId, inReplyTo = '' } = fresh.message
    const { reason } = decode(content) as { reason: string }
    if (!/message expired|did not answer within/.test(reason)) return
    if (fresh.method)
      judge('the timeout of an ask', `ask ${agent.id} ${inReplyTo.split('.').at(-1)}`)
    else judge('the expiry of a letter', `letter ${conversationId}`)
  }

  /** A launch that a crash took back gives its number to the next. */
  private expect(key: string, at: number): void {
    this.dueAt.set(key, Math.min(at, this.dueAt.get(key) ?? Infinity))
  }

  private noteLead(machine: Machine): void {
    const { timersLeadMs } = machine.disk.record('clock/')
    this.unprovenMs += Math.max(timersLeadMs - (this.leadsMs.get(machine) ?? 0), 0)
    this.leadsMs.set(machine, timersLeadMs)
  }
}
