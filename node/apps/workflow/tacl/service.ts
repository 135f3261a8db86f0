import { z } from 'zod'
import { TaclError } from '../../../../agents/apps/workflow/formats/tacl/error.ts'
import { type LiveFacts, nothingLive } from '../../../../agents/apps/workflow/formats/tacl/live.ts'
import type {
  TaclOutcome,
  TaclRequest,
} from '../../../../agents/apps/workflow/formats/tacl/reply.ts'
import { grants, whyLevel } from '../../../../agents/formats/levels.ts'
import { homeOf } from '../../../../agents/formats/names.ts'
import { AreError } from '../../../errors.ts'
import { levelFor } from '../../../kernel/security/access.ts'
import { levelSchema } from '../../../kernel/security/policy.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { AppHost } from '../../app-host.ts'
import type { Changes, Memory } from './memory.ts'

const requestSchema = z.object({
  sender: z.string(),
  owner: z.string(),
  level: levelSchema,
  loweredBy: z.string().optional(),
  performative: z.string(),
  text: z.string(),
})

/** The knowledge that a peer's workflow agents share. `answer` reads, and `keep` then writes. */
export function taclService(
  host: AppHost,
  live: () => LiveFacts | Promise<LiveFacts> = () => nothingLive,
): HostService {
  let memory: Memory | undefined
  /** By the agent that asked. It takes one turn at a time. */
  const unkept = new Map<string, Changes>()

  /** The host sees only the peer's own agent, so the sender's level is checked here. */
  function permit(request: TaclRequest, deed: 'ask' | 'tell'): void {
    const { sender, level, loweredBy } = request
    const needed = levelFor(host.policy, 'tacl', deed, 'member')
    if (grants(level, needed)) return
    const reason = `tacl.${deed} needs the level ${needed}, and ${whyLevel(sender, request, host.members.self.name)}.`
    // The kernel records the refusal of a message whose route has lowered its level.
    if (loweredBy === undefined)
      host.audit.record({ kind: 'refusal', peer: homeOf(sender), agent: sender, reason })
    throw new AreError('forbidden', reason)
  }

  async function answer(request: TaclRequest, agent: string): Promise<TaclOutcome> {
    permit(request, 'ask')
    const shortage = host.credits.shortage(request.owner)
    if (shortage) throw new AreError('forbidden', `${request.sender} is not heard. ${shortage}`)
    // The parser is loaded only by a peer that is spoken to.
    const { forget, hear } = await import('./hearing.ts')
    const { Memory } = await import('./memory.ts')
    memory ??= new Memory(host.store)
    const facts = await live()
    const { reply, changes } = (request.performative === 'untell' ? forget : hear)(request.text, {
      memory,
      held: await memory.all(),
      live: facts,
      nowMs: host.clock.now(),
      teller: request.owner,
      isOwner: request.level === 'owner',
    })
    if (changes.size > 0) {
      permit(request, 'tell')
      unkept.set(agent, changes)
    }
    return { performative: 'inform', content: reply }
  }

  return {
    answer: defineMethod({
      kind: 'read',
      level: 'owner',
      args: z.tuple([requestSchema]),
      run([request], { agent, owner, level, loweredBy }) {
        unkept.delete(agent)
        // Whoever opens this method to others must not thereby let them speak as anyone.
        const said =
          level === 'owner' ? request : { ...request, sender: agent, owner, level, loweredBy }
        return answer(said, agent).catch(outcomeOf)
      },
    }),
    keep: defineMethod({
      kind: 'write',
      level: 'owner',
      args: z.tuple([]),
      run(_, { agent }) {
        const changes = unkept.get(agent)
        unkept.delete(agent)
        if (changes) memory?.apply(changes)
      },
    }),
  }
}

function outcomeOf(error: unknown): TaclOutcome {
  if (error instanceof TaclError)
    return { performative: 'not-understood', content: { reason: error.message } }
  if (!(error instanceof AreError)) throw error
  const performative = error.code === 'forbidden' ? 'refuse' : 'failure'
  return { performative, content: { reason: error.message } }
}
