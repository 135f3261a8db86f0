import { z } from 'zod'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { TurnEvent, TurnOutcome } from '../../../agents/formats/turn.ts'
import { defineMethod } from '../../../node/kernel/turns/services.ts'
import type { Turn } from '../../../node/platform/sandbox/sandbox.ts'
import type { Changes } from '../../../node/platform/store/disk.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import { ChildRules } from './children.ts'
import { type Biography, History, idIn } from './history.ts'
import { HomeRules } from './home.ts'
import { MailRules } from './mail.ts'
import { checkDisks, checkRunning } from './ownership.ts'
import { unrestIn } from './rest.ts'
import { RollbackRules } from './rollbacks.ts'
import { TimeRules } from './time.ts'
import { TurnRules } from './turns.ts'
import { prematureIn, unjustRefusalIn } from './wire.ts'

/**
 * Watches a world, and checks each rule at every step that could break it.
 *
 * It learns which turns count without asking the core: it adds a service write to each, and a turn
 * has happened when that write reaches a disk.
 */
export class Referee {
  readonly history = new History()
  readonly mail: MailRules
  readonly times: TimeRules
  readonly rollbacks: RollbackRules
  /** A machine that will never be back. */
  gone: Machine | undefined
  turns = 0
  private isDiskLost = false
  private readonly turnRules: TurnRules
  private readonly children: ChildRules
  private readonly homes: HomeRules
  private readonly witnessed: (() => void)[] = []
  private readonly setAside = new Set<string>()

  constructor(private readonly world: World) {
    const { history } = this
    this.mail = new MailRules(world, history)
    this.rollbacks = new RollbackRules(world)
    this.times = new TimeRules(world)
    this.turnRules = new TurnRules(world, history)
    this.children = new ChildRules(world, history)
    this.homes = new HomeRules(world, history)
    world.on('booted', machine => {
      const run = ([number]: [number]) => machine.core.store.set(`witness/${number}`, Buffer.of(1))
      const sign = defineMethod({ kind: 'write', level: 'guest', args: z.tuple([z.int()]), run })
      machine.core.services.set('witness', { sign })
    })
    world.on('turnBegins', (_, input) => checkRunning(world, history, input))
    world.on('turnEnds', (machine, turn, outcome) => this.witnessTurn(machine, turn, outcome))
    world.on('synced', (machine, changes) => this.checkBatch(machine, changes))
    world.on('diskReplaced', () => {
      this.isDiskLost = true
    })
    world.on('sent', frame => {
      const premature = prematureIn(frame, history, this.mail)
      if (premature) world.fail(`Durable first: ${frame.from.name} sent ${premature}.`)
      const reason = unjustRefusalIn(frame, history)
      if (reason) world.fail(`${frame.from.name} refused a sound agent. ${reason}`)
    })
  }

  /** Calls back if the machine's present batch ever reaches its disk. */
  whenSynced(machine: Machine, action: () => void): void {
    machine.core.store.set(`witness/${this.witnessed.push(action) - 1}`, Buffer.of(1))
  }

  /** What keeps the network from being at rest, with every promise kept. */
  outstanding(): string[] {
    return [
      ...this.turnRules.outstanding(),
      ...this.mail.outstanding(this.isDiskLost),
      ...this.children.outstanding(this.gone),
      ...this.homes.outstanding(),
      ...this.rollbacks.outstanding(),
      ...unrestIn(this.world, this.history, this.gone),
    ]
  }

  private witnessTurn(machine: Machine, { input, callService }: Turn, outcome: TurnOutcome): void {
    if (!outcome.ok) return
    const commit = () => {
      const agent = this.history.of(idIn(input, input.name))
      agent.excused ||= input.epoch > 0
      const fresh = this.freshIn(agent, input.epoch, input.event)
      const turn = { agent, machine, input, state: outcome.state, effects: outcome.effects, fresh }
      this.turns++
      this.turnRules.check(turn)
      this.mail.check(turn)
      this.times.check(turn)
      this.children.check(turn)
    }
    void callService('witness', 'sign', encode([this.witnessed.push(commit) - 1]))
  }

  /** An event whose turn failed counts when `onError` hears of it, and not when it is retried. */
  private freshIn(agent: Biography, epoch: number, event: TurnEvent): TurnEvent | undefined {
    const cause = event.kind === 'error' ? event.event : event
    if (!['timer', 'message', 'child'].includes(cause.kind)) return cause
    const { data, message, child } = cause as any
    const { content, conversationId, inReplyTo } = message ?? {}
    const key = [agent.id, epoch, data, child, content, conversationId, inReplyTo].join(' ')
    const isRetry = this.setAside.delete(key)
    if (event.kind === 'error') this.setAside.add(key)
    return isRetry ? undefined : cause
  }

  private checkBatch(machine: Machine, changes: Changes): void {
    const touched = new Set<Biography>()
    const atHome: (() => void)[] = []
    // A recovery can share its batch with a turn that reads the mail which the new copy repeats.
    for (const key of changes.keys()) {
      if (key.startsWith('resident/') && machine.disk.record(key)?.epoch)
        this.history.of(key.slice('resident/'.length)).excused = true
    }
    for (const [key, value] of changes) {
      const table = key.slice(0, key.indexOf('/'))
      const rest = key.slice(table.length + 1)
      if (table === 'witness') this.witnessed[Number(rest)]()
      else if (table === 'resident' || table === 'state') touched.add(this.history.of(rest))
      else if (table === 'event' && value) atHome.push(() => this.homes.checkEvent(machine, key))
      else if (table === 'outcome' && value)
        atHome.push(() => this.homes.checkOutcome(machine, rest))
    }
    for (const agent of touched) this.noteRecord(machine, agent)
    for (const check of atHome) check()
    for (const agent of touched) checkDisks(this.world, agent)
  }

  private noteRecord(machine: Machine, agent: Biography): void {
    const resident = machine.disk.record(`resident/${agent.id}`)
    // A child that cannot reach its first peer ends without a turn.
    if (resident?.ended) agent.ended = true
    if (!resident?.epoch) return
    agent.excused = true
    if (!agent.recoveryOrdered && !this.isDiskLost) {
      this.world.fail(`One of each: ${agent.name} got a new epoch without its owner's word.`)
    }
  }
}
