import { z } from 'zod'
import type { Weighed } from '../../../../agents/apps/workflow/formats/duties.ts'
import { whyLevel } from '../../../../agents/formats/levels.ts'
import { localNameOf } from '../../../../agents/formats/names.ts'
import { AreError } from '../../../errors.ts'
import { userOf } from '../../../kernel/persistence/desks.ts'
import { levelSchema } from '../../../kernel/security/policy.ts'
import type { AppHost } from '../../app-host.ts'
import type { Workflow } from '../workflow.ts'
import type { Call } from './call.ts'
import { repertoires } from './repertoires.ts'

export const askerSchema = z.object({
  sender: z.string(),
  level: levelSchema,
  loweredBy: z.string().optional(),
})

type Asker = z.infer<typeof askerSchema>

/** Works out the answer to a request that `agent` has got, and adds what it would change to `writes`. */
export async function weigh(
  workflow: Workflow,
  agent: string,
  request: unknown,
  asker: Asker,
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
    permit(workflow.host, asker, call)
    const parsed = call.input.safeParse(request)
    if (!parsed.success) throw new AreError('invalid', z.prettifyError(parsed.error))
    return { answer: await call.run(parsed.data, workflow, write => writes.push(write)) }
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    return { code: error.code, reason: error.message }
  }
}

function permit(host: AppHost, asker: Asker, { changes }: Call): void {
  const { name } = host.members.self
  if (asker.sender === userOf(name)) return
  if (changes) throw new AreError('forbidden', `Only the person at ${name} may ask for that.`)
  if (asker.level === 'owner') return
  const why = whyLevel(asker.sender, asker, name)
  const message = `Only the person at ${name}, and agents with the level owner, may ask for that: ${why}.`
  throw new AreError('forbidden', message)
}
