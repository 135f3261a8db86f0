import { z } from 'zod'
import type { TaskRecord } from '../../../../agents/apps/mining/formats/mining.ts'
import { consult } from '../../../doors/api/consulting.ts'
import { type Context, isoTime, operation } from '../../../doors/api/operation.ts'
import { AreError } from '../../../errors.ts'
import { taskSchema } from '../schemas.ts'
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

export const cancelTask = operation({
  input: z.object({ task: z.int().positive() }),
  async run({ task }, context) {
    const record = context.mining.tasks.get(task)
    if (!record)
      throw new AreError('not-found', `There is no task ${task} here. \`are tasks\` lists them.`)
    if (record.endedAt !== undefined)
      throw new AreError('conflict', `Task ${task} has ended already.`)
    const agent = `TMAgent@${context.core.members.self.name}`
    await consult(context, agent, { performative: 'request', content: { cancel: task } })
    return { task }
  },
})

async function ownTasksAt(server: string, context: Context<never>): Promise<TaskRecord[]> {
  const answer = await consult(context, `TMAgent@${server}`, { performative: 'query-ref' })
  const parsed = z.array(taskSchema).safeParse(answer)
  if (parsed.success) return parsed.data
  throw new AreError('conflict', `The answer of TMAgent@${server} is not a list of tasks.`)
}
