import { z } from 'zod'
import type { TaskRecord } from '../../../../agents/formats/mining.ts'
import { AreError } from '../../../errors.ts'
import { taskSchema } from '../../../services/mining/schemas.ts'
import { consult } from '../consulting.ts'
import { type Context, isoTime, operation } from '../operation.ts'
import { reachablePeer } from './mining.ts'

export const tasks = operation({
  input: z.object({ server: z.string().optional() }),
  async run(input, context) {
    const server = reachablePeer(context.core, input.server)
    const isHere = server === context.core.members.self.name
    const records = isHere ? context.mining.tasks.list() : await ownTasksAt(server, context)
    return records.map(({ id, text, from, status, detail, rounds, askedAt, endedAt }) => ({
      ...{ task: id, request: text, from, status, detail, rounds },
      askedAt: isoTime(askedAt),
      ...(endedAt !== undefined && { elapsedMs: Math.round(endedAt - askedAt) }),
    }))
  },
})

async function ownTasksAt(server: string, context: Context<never>): Promise<TaskRecord[]> {
  const answer = await consult(context, `TMAgent@${server}`, { performative: 'query-ref' })
  const parsed = z.array(taskSchema).safeParse(answer)
  if (parsed.success) return parsed.data
  throw new AreError('conflict', `The answer of TMAgent@${server} is not a list of tasks.`)
}
