import { z } from 'zod'
import type { Weighed } from '../../../../agents/apps/workflow/formats/duties.ts'
import { localNameOf } from '../../../../agents/formats/names.ts'
import { AreError } from '../../../errors.ts'
import { userOf } from '../../../kernel/persistence/desks.ts'
import type { AppHost } from '../../app-host.ts'
import type { Workflow } from '../workflow.ts'
import type { Call } from './call.ts'
import { repertoires } from './repertoires.ts'

/** Works out the answer to a request that `agent` has got, and adds what it would change to `writes`. */
export async function weigh(
  workflow: Workflow,
  agent: string,
  request: unknown,
  sender: string,
  writes: (() => void)[],
): Promise<Weighed> {
  const calls: Record<string, Call> = repertoires[localNameOf(agent) as keyof typeof repertoires]
  const name = String(Object(request).call)
  const call = Object.hasOwn(calls, name) ? calls[name] : undefined
  try {
    if (!call)
      throw new AreError(
        'invalid',
        `Give one of these as "call": ${Object.keys(calls).join(', ')}.`,
      )
    permit(workflow.host, sender, call)
    const parsed = call.input.safeParse(request)
    if (!parsed.success) throw new AreError('invalid', z.prettifyError(parsed.error))
    return { answer: await call.run(parsed.data, workflow, write => writes.push(write)) }
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    return { code: error.code, reason: error.message }
  }
}

/** A host that has had one of the owner's agents can write in its name, but none as `User`. */
function permit(host: AppHost, sender: string, { changes }: Call): void {
  const { name, owner } = host.members.self
  if (sender === userOf(name)) return
  if (changes) throw new AreError('forbidden', `Only the person at ${name} may ask for that.`)
  const resident = host.agents.resident(sender)
  if (resident?.owner === owner && resident.hop + resident.inheritedHops === 0) return
  const message = `Only the person at ${name}, and their agents that have never left it, may ask for that.`
  throw new AreError('forbidden', message)
}
