import { z } from 'zod'
import type { TaskRecord } from '../../../../agents/apps/mining/formats/mining.ts'
import { isoTime } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { consult } from '../../consulting.ts'
import { reachablePeer } from '../../reachable-peer.ts'
import { type Context, operation } from '../parts.ts'
import { taskSchema } from '../schemas.ts'

export const tasks = operation({
  summary: 'List the tasks of a mining server',
  input: z.object({ server: z.string().optional() }),
  async run(input, context) {
    const server = reachablePeer(context.host, input.server)
    const isHere = server === context.host.members.self.name
    const records = isHere ? context.mining.tasks.list() : await ownTasksAt(server, context)
    return records.map(({ id, text, from, status, detail, rounds, askedAt, endedAt }) => ({
      ...{ task: id, request: text, from, status, detail, rounds },
      askedAt: isoTime(askedAt),
      ...(endedAt !== undefined && { elapsedMs: Math.round(endedAt - askedAt) }),
    }))
  },
})

export const cancelTask = operation({
  summary: 'End a task of this mining server',
  input: z.object({ task: z.int().positive() }),
  async run({ task }, context) {
    const record = context.mining.tasks.get(task)
    if (!record)
      throw new AreError('not-found', `There is no task ${task} here. \`are tasks\` lists them.`)
    if (record.endedAt !== undefined)
      throw new AreError('conflict', `Task ${task} has ended already.`)
    const agent = `TMAgent@${context.host.members.self.name}`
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
