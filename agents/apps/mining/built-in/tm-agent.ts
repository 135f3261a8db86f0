import { type Message, RootAgent, respondent } from 'are-agents/agent'
import { grants, whyLevel } from '../../../formats/levels.ts'
import { homeOf } from '../../../formats/names.ts'
import type { MiningOutcome, TaskRecord } from '../formats/mining.ts'
import { isFromUser, messageOf, refusal } from './senders.ts'
import { assigning, type Report } from './tmta.ts'
import { type Admission, serving } from './uitm-server.ts'

const detailChars = 500

const listing = respondent<{ agent: RootAgent<unknown> }>({
  start: {
    async 'query-ref'(talk, { owner, level }) {
      const tasks = await talk.agent.use('mining-tasks').list(level === 'owner' ? undefined : owner)
      talk.reply({ performative: 'inform', content: tasks })
    },
    request(talk, message) {
      if (!isFromUser(message))
        return talk.reply(refusal(`Only its own user may have ${talk.agent.name} cancel a task.`))
      talk.signal(serving, 'cancel', Number(Object(message.content).cancel))
      talk.reply({ performative: 'inform' })
    },
  },
})

/** The task management agent. It admits tasks by load, and records what becomes of each. */
export class TMAgent extends RootAgent<{ owners: Map<number, string> }> {
  static conversations = { serving, assigning, listing }

  start(): void {
    this.state = { owners: new Map() }
  }

  async admit(message: Message): Promise<Admission> {
    const tasks = this.use('mining-tasks')
    const settings = await tasks.settings()
    const here = this.here.name
    if (!grants(message.level, settings.level)) {
      if (message.loweredBy !== undefined) {
        const why = whyLevel(message.sender, message, here)
        return { reason: `${here} mines only for the level ${settings.level}, and ${why}.` }
      }
      return {
        reason: `${here} mines only for the level ${settings.level}, and you are a ${message.level} there. Leave out --server to mine on your own peer.`,
      }
    }
    const request = await tasks.screen(message.content).catch(messageOf)
    if (typeof request === 'string')
      return { reason: `${here} cannot read the request. ${request}` }

    const id = await tasks.nextId()
    const { owner, sender } = message
    const task = { id, text: request.text, from: homeOf(sender), owner }
    const excess = this.excessFor(message, settings.tasks)
    if (excess) {
      await tasks.add({ ...task, status: 'refused', detail: excess })
      return { reason: excess }
    }
    await tasks.add({ ...task, status: 'ready', detail: '' })
    this.state.owners.set(id, owner)
    return { task: id, request }
  }

  begin(task: number): Promise<void> {
    return this.use('mining-tasks').update(task, { status: 'processing' })
  }

  close(task: number, { outcome, rounds }: Report): Promise<void> {
    this.state.owners.delete(task)
    const { status, detail } = summaryOf(outcome)
    const changes = { status, detail: detail.slice(0, detailChars), rounds }
    return this.use('mining-tasks').update(task, changes)
  }

  private excessFor({ owner, level }: Message, most: number): string | undefined {
    const owners = [...this.state.owners.values()]
    const busy = `${this.here.name} is busy with as many`
    if (owners.length >= most) return `${busy} tasks as it takes (${most}).`
    const share = Math.ceil(most / 2)
    const hasShare = owners.filter(other => other === owner).length >= share
    return level !== 'owner' && hasShare
      ? `${busy} of your tasks as it takes (${share}).`
      : undefined
  }
}

function summaryOf(outcome: MiningOutcome): Pick<TaskRecord, 'status' | 'detail'> {
  switch (outcome.kind) {
    case 'found':
      return { status: 'solved', detail: outcome.expression }
    case 'plan':
      return { status: 'planned', detail: outcome.functions.map(({ words }) => words).join('; ') }
    case 'none':
      return { status: 'unsolved', detail: outcome.missing.join('; ') }
    case 'failed':
      return { status: 'failed', detail: outcome.reason }
  }
}
