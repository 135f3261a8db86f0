import { homeOf } from '../../../agents/formats/names.ts'
import { AreError } from '../../errors.ts'
import { agentLimits, second } from '../../limits.ts'
import type { Network } from '../../network/transport/network.ts'
import type { Arrivals } from '../mobility/arrivals.ts'
import { deskId, hadOf } from '../persistence/desks.ts'
import { awaitsStart, belongsTo, idOf, isFrozen, type Resident } from '../persistence/resident.ts'
import type { OrdersParts } from './orders.ts'
import { move } from './orders.ts'

export interface EvacuationParts extends OrdersParts {
  network: Network
  arrivals: Arrivals
}

export interface Evacuation {
  moved: number
  /** The guests that could not be sent away. While there are any, the peer takes arrivals again. */
  stayed: { agent: string; reason: string }[]
}

/** Sends every agent of another home back there, or else to any other connected peer. */
export async function evacuate(parts: EvacuationParts): Promise<Evacuation> {
  const { arrivals, members, clock, signals, courier } = parts
  const deadline = clock.now() + agentLimits.evacuationMs
  arrivals.closedBecause = 'It is shutting down.'
  const outcome: Evacuation = { moved: 0, stayed: [] }
  // A guest may spawn children before it goes.
  for (let guests = await guestsOf(parts); guests.length > 0; guests = await guestsOf(parts)) {
    const leave = async (guest: Resident): Promise<void> => {
      const reason = await sendAway(parts, guest, deadline)
      if (reason !== undefined) outcome.stayed.push({ agent: guest.name, reason })
      else if (!guest.ended) outcome.moved++
    }
    await Promise.all(guests.map(leave))
    if (outcome.stayed.length === 0) continue
    arrivals.closedBecause = undefined
    return outcome
  }
  const had = deskId(hadOf(members.self.name))
  await signals.until(`resident:${had}`, () => !courier.isBusy(had), second)
  return outcome
}

async function guestsOf({ residents, members }: EvacuationParts): Promise<Resident[]> {
  const guests = []
  for await (const resident of residents.all()) {
    if (homeOf(resident.name) !== members.self.name) guests.push(resident)
  }
  return guests
}

/** Returns why the guest is still here, if it is. */
async function sendAway(
  parts: EvacuationParts,
  guest: Resident,
  deadline: number,
): Promise<string | undefined> {
  const { residents, members, network, signals, clock, courier } = parts
  const id = idOf(guest)
  const home = members.named(homeOf(guest.name))
  const others = members.all().filter(member => member !== home)
  let reason = 'No other peer is connected.'
  for (const peer of [...(home ? [home] : []), ...others]) {
    const isSettled = (): boolean => {
      const now = residents.get(id)
      if (now?.ended) return parts.outboxes.total(id).letters > 0 && !courier.isBusy(id)
      if (now && awaitsStart(now) && !now.suspended && now.heldSince === undefined) return false
      return now?.transfer === undefined
    }
    await signals.until(`resident:${id}`, isSettled, deadline - clock.now())
    const resident = residents.get(id)
    if (!resident) return undefined
    if (resident.ended) return 'It has ended, and its last mail is not delivered yet.'
    if (isFrozen(resident)) return 'It is frozen until an absent peer returns.'
    if (clock.now() >= deadline) return 'The time for the evacuation ran out.'
    if (!network.link(peer.key)) continue
    try {
      const returns = resident.isEvacuated || belongsTo(resident, members.self.key) || undefined
      await move(parts, resident, peer.name, { returns })
      return undefined
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      reason = error.message
    }
  }
  return reason
}
