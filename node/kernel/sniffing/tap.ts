import { toJson } from '../../../agents/formats/state-codec.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { ReceiverFrame, Verdict } from '../../../migration/frames.ts'
import { snifferLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Store } from '../../platform/store/store.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Received } from '../mail/letter.ts'
import type { Landing } from '../mobility/landing.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { passes, type SniffedPort, type Traffic, type TrafficFilter } from './traffic.ts'

export interface TapParts {
  store: Store
  clock: PeerClock
  members: Members
  residents: Residents
  nameOf(peer: PublicKey): string
}

/** One watcher's share of the traffic at this peer. */
export interface Watch {
  peer: PublicKey
  /** Those for whom the watcher speaks. */
  owners: PublicKey[]
  filter: TrafficFilter
  waiting: Traffic[]
  dropped: number
  onTraffic?: (() => void) | undefined
}

/**
 * Hears what arrives at this peer, so each message and each port is seen at one peer alone. The kernel
 * has a tap only while someone watches.
 */
export class Tap {
  constructor(
    private readonly parts: TapParts,
    private readonly watches: Map<string, Watch>,
  ) {}

  message(receiver: AgentId, message: Received): void {
    const { members, residents, clock } = this.parts
    const { sender, performative, conversationId, protocol, ontology, content } = message
    const parties = [message.owner, residents.get(receiver)?.owner ?? members.self.owner]
    const envelope: Traffic = {
      ...{ kind: 'message', at: clock.date(), peer: members.self.name },
      ...{ from: sender, to: nameOf(receiver), performative: cut(performative) },
      ...{ conversationId, protocol, ontology, contentChars: content.length },
    }
    this.share(envelope, parties, () => ({ ...envelope, content: previewOf(content) }))
  }

  /** An offer whose signatures do not hold names no agent for certain: it is in the audit instead. */
  port({ from: sender, credentials, offer }: Landing, frame: ReceiverFrame): void {
    if (!credentials) return
    const [here, there] = [this.parts.members.self.name, this.parts.nameOf(sender)]
    const { name: agent, position } = credentials
    const answer: SniffedPort = {
      ...{ kind: 'port', at: this.parts.clock.date(), port: frame.port, agent, hop: position.hop },
      ...{ from: here, to: there },
    }
    const owners = [offer.launch.signer]
    if (frame.port === 'beginTransfer') {
      this.share({ ...answer, port: 'requestToSend', from: there, to: here }, owners)
      answer.refusal = refusalIn(frame.refusal)
    }
    if (frame.port === 'endTransfer') answer.refusal = refusalIn(frame.verdict)
    this.share(answer, owners)
    if (frame.port === 'endTransfer' && frame.verdict.kind === 'resumed') {
      const { at, hop } = answer
      this.share({ kind: 'hop', at, agent, hop, from: there, to: here }, owners)
    }
  }

  /** A party to it sees it in full. This peer's own user sees the envelope of the rest. */
  private share(envelope: Traffic, parties: PublicKey[], inFull = (): Traffic => envelope): void {
    for (const watch of this.watches.values()) {
      const isParty = parties.some(owner => watch.owners.includes(owner))
      const maySee = isParty || watch.peer === this.parts.members.self.key
      if (!maySee || !passes(envelope, watch.filter)) continue
      // What a failed step or a crash takes back has not happened.
      this.parts.store.whenDurable(() => {
        if (watch.waiting.length >= snifferLimits.waiting) watch.dropped++
        else watch.waiting.push(isParty ? inFull() : envelope)
        watch.onTraffic?.()
      })
    }
  }
}

function refusalIn(verdict: Verdict | undefined): string | undefined {
  if (verdict?.kind === 'unknown') return 'One of the two peers went back in time during the move.'
  return verdict?.kind === 'failed' ? cut(verdict.reason) : undefined
}

/** Long content is not decoded, since that would cost the host more than the mail itself. */
function previewOf(content: string): string {
  if (content.length > snifferLimits.contentChars) return cut(content)
  try {
    return cut(JSON.stringify(toJson(content)) ?? '')
  } catch {
    return cut(content)
  }
}

/** A copy, because a slice would keep the whole text in memory. */
function cut(text: string): string {
  return Buffer.from(text.slice(0, snifferLimits.contentChars)).toString()
}
