import { z } from 'zod'
import { type MiddleRole, middleRoles } from '../../../agents/apps/middle/formats/offers.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { AreError } from '../../errors.ts'
import { defineCall, isSilence } from '../../kernel/base/calls.ts'
import { levelOf } from '../../kernel/security/access.ts'
import { defineMethod, type HostService } from '../../kernel/turns/services.ts'
import { directoryLimits, second } from '../../limits.ts'
import type { Member } from '../../network/membership/members.ts'
import type { AppHost } from '../app-host.ts'

const middleAgents = defineCall({
  name: 'middle-agents',
  request: z.object({}),
  answer: z.object({ roles: z.array(z.string()).max(64) }),
})

/** Agents that renew their offers together share one round of questions. */
const freshMs = second

export interface PeerRoles {
  peer: Member
  /** Absent if the peer did not answer. */
  roles?: MiddleRole[]
}

export function askForRoles(host: AppHost, peers: Member[]): Promise<PeerRoles[]> {
  const ask = async (peer: Member): Promise<PeerRoles> => {
    try {
      const answer = await host.calls.call(
        peer.key,
        middleAgents,
        {},
        directoryLimits.seekTimeoutMs,
      )
      return { peer, roles: middleRoles.filter(role => answer.roles.includes(role)) }
    } catch (error) {
      if (!(error instanceof AreError || error instanceof Rejection)) throw error
      // A peer without this application does not know the question, and runs none.
      return isSilence(error) ? { peer } : { peer, roles: [] }
    }
  }
  return Promise.all(peers.map(ask))
}

export function middleAgentsService(host: AppHost): HostService {
  const rolesHere = (): MiddleRole[] => middleRoles.filter(role => host.builtIns.isRunning(role))
  host.calls.serve(middleAgents, () => ({ roles: rolesHere() }))

  let round: { at: number; answers: Promise<PeerRoles[]> } | undefined
  const others = (): Promise<PeerRoles[]> => {
    const at = host.clock.now()
    if (!round || Math.abs(at - round.at) >= freshMs) {
      // A guest's middle agent gets only the offers and requests that name it.
      const trusted = host.members
        .all()
        .filter(
          ({ key, owner }) => key !== host.members.self.key && levelOf(host, owner) !== 'guest',
        )
      round = { at, answers: askForRoles(host, trusted) }
    }
    return round.answers
  }
  return {
    running: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      async run() {
        const answers = [{ peer: host.members.self, roles: rolesHere() }, ...(await others())]
        return answers.flatMap(({ peer, roles = [] }) => roles.map(role => `${role}@${peer.name}`))
      },
    }),
  }
}
