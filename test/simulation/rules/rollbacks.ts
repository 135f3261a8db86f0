// What holds although a disk may go back in time, and what must follow when one has.
import { nameOf } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'
import type { Frame } from '../world/network.ts'
import type { World } from '../world/world.ts'

export class RollbackRules {
  /** Each message that was ever put into an inbox or given up, with its receiver. */
  private readonly taken = new Set<string>()
  private readonly deliveries = new Map<string, Frame>()
  private readonly replaced = new Set<Machine>()
  /** A machine whose disk has been copied, until the copy is put back. */
  private copied: { machine: Machine; syncs: number; later: WeakSet<Frame> } | undefined
  /** The cores that have got a frame which rests on writes that the copy lacks. */
  private readonly informed = new WeakSet<Machine['core']>()
  private readonly syncedSince = new WeakSet<Machine['core']>()
  private witness: Machine | undefined
  private rolledBack: Machine | undefined

  constructor(private readonly world: World) {
    world.on('booted', machine => {
      const { inboxes, post, hooks } = machine.core
      const push = inboxes.push.bind(inboxes)
      inboxes.push = (id, message) => {
        this.taken.add(`${message.content} ${nameOf(id)}`)
        push(id, message)
      }
      // A late frame, or another copy of its sender, may still offer such a letter.
      const tellFailure = post.tellFailure.bind(post)
      post.tellFailure = (sender, about: any, failure) => {
        this.taken.add(`${about.content} ${failure.receiver}`)
        tellFailure(sender, about, failure)
      }
      hooks.wentBack.on(() => {
        if (!this.replaced.has(machine))
          world.fail(`False alarm: ${machine.name} takes itself to have gone back in time.`)
      })
    })
    world.on('sent', frame => {
      this.checkConfirmation(frame)
      // A frame may have been made a batch before it leaves, and accepting an offer rests on nothing.
      const { copied } = this
      const isWaiting = !['beginTransfer', 'transferData', 'transferResource'].includes(frame.kind)
      if (frame.from === copied?.machine && copied.syncs >= 2 && isWaiting) copied.later.add(frame)
    })
    world.on('delivered', frame => {
      if (this.copied?.later.has(frame)) this.informed.add(frame.to.core)
    })
    world.on('synced', machine => {
      if (machine === this.copied?.machine) this.copied.syncs++
      this.noteWitness(machine)
    })
    world.on('diskReplaced', machine => {
      this.replaced.add(machine)
      if (machine === this.copied?.machine) this.rolledBack = machine
      this.copied = undefined
    })
  }

  noteCopied(machine: Machine): void {
    this.copied = { machine, syncs: 0, later: new WeakSet() }
  }

  /** For an agent that has just been launched. */
  checkIdentity(home: Machine, name: string): void {
    const { born } = home.core.dock.get(name)!
    const knower = this.world
      .othersThan(home)
      .find(({ disk }) => disk.record(`position/${name}`)?.born === born)
    if (knower) this.world.fail(`New identities: ${knower.name} knows another ${name}.`)
  }

  /** What has yet to happen. */
  *outstanding(): Iterable<string> {
    const { rolledBack, witness } = this
    if (rolledBack && witness && !rolledBack.disk.record('restoration/rollback')?.isHandled)
      yield `${rolledBack.name} has not found out from ${witness.name} that it went back in time`
  }

  /** The first batch to land after the frame may have set out before it, so it takes two. */
  private noteWitness(machine: Machine): void {
    if (!this.informed.has(machine.core)) return
    if (this.syncedSince.has(machine.core)) this.witness = machine
    this.syncedSince.add(machine.core)
  }

  private checkConfirmation(frame: Frame): void {
    const { from, to, kind, content } = frame
    if (kind === 'deliver') this.deliveries.set(`${from.name} ${to.name} ${content.id}`, frame)
    if (kind !== 'answer' || content.body?.kind !== 'taken' || content.body.forgotten) return
    const { body } = this.deliveries.get(`${to.name} ${from.name} ${content.id}`)!.content
    for (const { seq, message } of body.letters) {
      if (!message || seq > content.body.through) continue
      if (!this.taken.has(`${message.content} ${body.to.name}`))
        this.world.fail(
          `Confirmed mail: ${from.name} dropped ${message.content} for ${body.to.name}.`,
        )
    }
  }
}
