// The receiving end of mail.

import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { positionSchema } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Clock } from '../../platform/clock.ts'
import { type Calls, defineCall } from '../base/calls.ts'
import type { Positions } from '../directory/positions.ts'
import { isDesk, isHad } from '../persistence/desks.ts'
import { isOutside, outsideOwner } from '../persistence/outsiders.ts'
import { type AgentId, agentNameSchema, idOf, isFrozen } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { union } from '../persistence/visited.ts'
import { isStranger } from '../security/access.ts'
import type { Credits } from '../security/credits.ts'
import type { Policy } from '../security/policy.ts'
import type { Gateway } from './gateway.ts'
import type { Inboxes, Intake } from './inboxes.ts'
import { type Letter, letterSchema, type Sender, senderSchema, sizeOf } from './letter.ts'
import type { UserDesk } from './user-desk.ts'
import type { WaitingSenders } from './waiting-senders.ts'

export interface DeliveryParts {
  clock: Clock
  members: Members
  policy: Policy
  credits: Credits
  calls: Calls
  residents: Residents
  positions: Positions
  dock: { receive(from: PublicKey, sender: Sender, letters: Letter[]): void }
  inboxes: Inboxes
  waitingSenders: WaitingSenders
  userDesk: UserDesk
  gateway: Gateway
  scheduler: { wake(id: AgentId): void }
}

export const deliver = defineCall({
  name: 'deliver',
  request: z.object({
    to: z.object({ name: agentNameSchema, born: countSchema }),
    sender: senderSchema,
    letters: z.array(letterSchema).min(1).max(mailLimits.batch.letters),
    /** For a gateway, which goes on counting the letters' expiry by its own clock. */
    now: z.number().optional(),
    triedMsAgo: z.number().optional(),
  }),
  answer: z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('taken'),
      through: countSchema,
      forgotten: z.boolean(),
      /** The rest did not fit, and the sender will be told when there is room. */
      isQueued: z.boolean().optional(),
    }),
    /** None of the letters was taken. The sender keeps them, and follows the agent. */
    z.object({
      kind: z.literal('elsewhere'),
      position: positionSchema.optional(),
      /** Set if the sender is known to have moved on, so that a copy which was left behind ends. */
      sender: positionSchema.optional(),
    }),
  ]),
})

export function serveDeliveries(parts: DeliveryParts): void {
  parts.calls.serve(deliver, ({ to, sender: claimed, letters, now, triedMsAgo }, from) => {
    const { members, residents, inboxes, positions, credits } = parts
    const sender =
      from === members.self.key
        ? claimed
        : { ...claimed, visited: union(claimed.visited ?? [], [from]) }
    const id = idOf(to)
    const taken = (intake: Intake): Intake & { kind: 'taken' } => ({ kind: 'taken', ...intake })
    const elsewhere = { kind: 'elsewhere', position: positions.get(to.name) } as const
    if (from !== members.self.key && !isHeldBy(parts, from, sender))
      return { ...elsewhere, sender: positions.get(sender.name) }

    if (isDesk(to.name) && homeOf(to.name) === members.self.name) {
      if (isOutside(to.name)) {
        const shiftMs = now === undefined ? 0 : parts.clock.now() - now
        const shifted = letters.map(it => ({
          ...it,
          expiresAt: it.expiresAt && it.expiresAt + shiftMs,
        }))
        return taken(parts.gateway.accept(to.name, sender, shifted))
      }
      if (isHad(to.name)) {
        parts.dock.receive(from, sender, letters)
        return taken({ through: letters.at(-1)?.seq ?? 0, forgotten: false })
      }
      const intake = accept(parts, id, { from, sender, triedMsAgo }, letters)
      for (let message = inboxes.shift(id); message; message = inboxes.shift(id)) {
        parts.userDesk.take(message)
      }
      return taken(intake)
    }
    const resident = residents.get(id)
    if (!resident || resident.ended || isFrozen(resident) || isStranger(members, resident)) {
      return elsewhere
    }
    parts.scheduler.wake(id)
    const isOverBudget =
      credits.excess(resident.owner) !== undefined && inboxes.load(id).letters > 0
    return taken(accept(parts, id, { from, sender, triedMsAgo }, isOverBudget ? [] : letters))
  })
}

/** Mail from another peer or from outside is paid for here too. A sender without credit has to wait. */
function accept(
  parts: DeliveryParts,
  id: AgentId,
  { from, sender, triedMsAgo }: { from: PublicKey; sender: Sender; triedMsAgo?: number },
  offered: Letter[],
): Intake & { isQueued: boolean } {
  const { credits, inboxes, policy, members } = parts
  const payer = isOutside(sender.name) ? outsideOwner : sender.owner
  const isForeign = from !== members.self.key || payer === outsideOwner
  const letters = isForeign && credits.waitMs(payer) > 0 ? [] : offered
  const intake = inboxes.accept(id, sender, letters, triedMsAgo)
  const taken = isForeign ? letters.filter(letter => letter.seq <= intake.through) : []
  const mail = taken.length * policy.credits.prices.message
  if (taken.length > 0)
    credits.charge(payer, { mail, storage: credits.storagePrice(sizeOf(taken)) })
  const isCrowded = !intake.forgotten && intake.through < (letters.at(-1)?.seq ?? 0)
  return { ...intake, isQueued: isCrowded && parts.waitingSenders.add(id, idOf(sender), from) }
}

/** Throws if the peer never had the sender, and returns false if it has since passed it on. */
function isHeldBy(
  parts: DeliveryParts,
  from: PublicKey,
  { name, born, epoch, owner, position }: Sender,
): boolean {
  const { members, positions } = parts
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
