// CRCL: a `CLAgent`'s conversation with a `CRAgent` that asks its index, or with its owner.
import type { JobReport, Message, Talk } from 'are-agents/agent'
import { respondent } from 'are-agents/agent'
import { localNameOf } from '../../../formats/names.ts'
import { searchLimits } from '../formats/search.ts'
import type { CLAgent } from './cl-agent.ts'

interface Request {
  words?: string
  limit?: number
  names?: string[]
  add?: string[]
  replace?: string[]
  remove?: string
  version?: string
}

export interface Serving {
  agent: CLAgent
  states: { stocking: undefined }
  signals: { stocked: JobReport<unknown> }
}

export const order = respondent<Serving>({
  start: {
    async request(talk, message) {
      try {
        await serve(talk, message)
      } catch (error) {
        decline(talk, 'failure', (error as Error).message)
      }
    },
  },
  states: {
    stocking: {
      // A job always reports, even after a crash.
      timeoutMs: Infinity,
      signals: {
        stocked(talk, report) {
          if ('error' in report) decline(talk, 'failure', report.error)
          else inform(talk, report.result)
          talk.end()
        },
      },
    },
  },
})

async function serve(talk: Talk<Serving>, message: Message): Promise<void> {
  const { agent } = talk
  const request: Request = Object(message.content)
  const { words, limit = searchLimits.ranked, names, add, replace, remove, version } = request
  const paths = add ?? replace
  if (words !== undefined)
    return inform(talk, await agent.search(words, limit, names, message.level))
  if (paths === undefined && remove === undefined) {
    const forms = '{words, limit}, {add: paths}, {replace: paths} or {remove: name, version}'
    return decline(talk, 'not-understood', `${agent.name} takes ${forms}.`)
  }
  // The host sees only this agent, whose level is the highest, so the check has to be here.
  if (message.level !== 'owner' || localNameOf(message.sender) !== 'User') {
    const reason = `Only its owner may have ${agent.name} change anything, with \`are send\`. An agent uses the warehouse service.`
    return decline(talk, 'refuse', reason)
  }
  if (paths === undefined)
    return inform(talk, { removed: await agent.remove(remove ?? '', version) })
  await agent.stock(paths, { replace: add === undefined }, talk.id)
  talk.enter('stocking')
}

function inform(talk: Talk<Serving>, content: unknown): void {
  talk.reply({ performative: 'inform', content })
}

function decline(talk: Talk<Serving>, performative: string, reason: string): void {
  talk.reply({ performative, content: { reason } })
}
