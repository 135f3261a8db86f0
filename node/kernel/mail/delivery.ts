// The receiving end of mail.
import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { positionSchema } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { mailLimits } from '../../limits.ts'
import { defineCall } from '../base/calls.ts'
import type { Kernel } from '../kernel.ts'
import { isDesk, isHad } from '../persistence/desks.ts'
import { isOutside, outsideOwner } from '../persistence/outsiders.ts'
import { type AgentId, agentNameSchema, idOf, isFrozen } from '../persistence/resident.ts'
import { isStranger } from '../security/access.ts'
import type { Intake } from './inboxes.ts'
import { type Letter, letterSchema, type Sender, senderSchema, sizeOf } from './letter.ts'

export const deliver = defineCall({
  name: 'deliver',
  request: z.object({
    to: z.object({ name: agentNameSchema, born: countSchema }),
    sender: senderSchema,
    letters: z.array(letterSchema).min(1).max(mailLimits.batch.letters),
  }),
  answer: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('taken'), through: countSchema, forgotten: z.boolean() }),
    /** None of the letters was taken. The sender keeps them, and follows the agent. */
    z.object({ kind: z.literal('elsewhere'), position: positionSchema.optional() }),
  ]),
})

export function serveDeliveries(core: Kernel): void {
  core.calls.serve(deliver, ({ to, sender, letters }, from) => {
    const { members, residents, inboxes, positions, credits } = core
    const id = idOf(to)
    const taken = (intake: Intake): Intake & { kind: 'taken' } => ({ kind: 'taken', ...intake })
    const elsewhere = { kind: 'elsewhere', position: positions.get(to.name) } as const
    if (from !== members.self.key && !isHeldBy(core, from, sender)) return elsewhere

    if (isDesk(to.name) && homeOf(to.name) === members.self.name) {
      if (isOutside(to.name)) return taken(core.gateway.accept(to.name, sender, letters))
      if (isHad(to.name)) {
        core.dock.receive(from, sender, letters)
        return taken({ through: letters.at(-1)?.seq ?? 0, forgotten: false })
      }
      const intake = accept(core, id, { from, sender }, letters)
      for (let message = inboxes.shift(id); message; message = inboxes.shift(id)) {
        core.userDesk.take(message)
      }
      return taken(intake)
    }
    const resident = residents.get(id)
    if (!resident || resident.ended || isFrozen(resident) || isStranger(members, resident.owner)) {
      return elsewhere
    }
    core.scheduler.wake(id)
    const isOverBudget =
      credits.excess(resident.owner) !== undefined && inboxes.load(id).letters > 0
    return taken(accept(core, id, { from, sender }, isOverBudget ? [] : letters))
  })
}

/** Mail from another peer or from outside is paid for here too. A sender without credit has to wait. */
function accept(
  core: Kernel,
  id: AgentId,
  { from, sender }: { from: PublicKey; sender: Sender },
  offered: Letter[],
): Intake {
  const { credits, inboxes, policy, members } = core
  const payer = isOutside(sender.name) ? outsideOwner : sender.owner
  const isForeign = from !== members.self.key || payer === outsideOwner
  const letters = isForeign && credits.waitMs(payer) > 0 ? [] : offered
  const intake = inboxes.accept(id, sender, letters)
  const taken = isForeign ? letters.filter(letter => letter.seq <= intake.through) : []
  const mail = taken.length * policy.credits.prices.message
  if (taken.length > 0)
    credits.charge(payer, { mail, storage: credits.storagePrice(sizeOf(taken)) })
  return intake
}

/** Throws if the peer never had the sender, and returns false if it has since passed it on. */
function isHeldBy(
  core: Kernel,
  from: PublicKey,
  { name, born, epoch, owner, position }: Sender,
): boolean {
  const { members, positions } = core
  const home = members.named(homeOf(name))
  if (!home) throw new AreError('conflict', `${members.self.name} knows no member ${homeOf(name)}.`)
  const claimed = isDesk(name) ? { born: 0, epoch: 0, peer: home.key } : position
  if (
    home.owner !== owner ||
    claimed?.peer !== from ||
    claimed.born !== born ||
    claimed.epoch !== epoch
  ) {
    throw new Rejection(`Refused mail in the name of ${name}, which that peer does not hold.`)
  }
  if (!position || isDesk(name)) return true
  if (!positions.hear(from, name, position)) return false
  const known = positions.get(name)
  return !(known?.born === born && known.epoch === epoch && known.hop > position.hop)
}
