import {
  converse,
  type Message,
  type Outcome,
  RootAgent,
  respondent,
  signal,
} from 'are-agents/agent'
import { encodeAsTree } from '../../../formats/state-codec.ts'
import { compositionLimits } from '../formats/composition.ts'
import {
  type Answer,
  type MiningNews,
  type MiningOutcome,
  miningLimits,
  type ServiceRequest,
  type UserOrder,
} from '../formats/mining.ts'
import { type Heard, polling } from './polling.ts'
import { atOtherPeers, isFromUser, messageOf, refusal } from './senders.ts'
import { listening } from './uita.ts'
import { requesting } from './uitm-client.ts'

/** A request that is under way. All else about it is in the history. */
interface OpenRequest {
  id: number
  server: string
  isAttended: boolean
  isTraced: boolean
  /** The UITA conversation. */
  analysis?: typeof listening.id
}

const borrowing = polling('UIUI')

const sharing = respondent<{ agent: RootAgent<unknown> }>({
  protocol: 'UIUI',
  start: {
    async 'query-ref'(talk, { level, content }) {
      if (level === 'guest') return talk.reply(refusal('Solutions are shared with members only.'))
      const text = String(content).slice(0, compositionLimits.requestChars)
      const shared = await talk.agent.use('mining-history').shared(text)
      talk.reply({ performative: 'inform', content: shared })
    },
  },
})

/**
 * The user interface agent. It puts its user's requests to a server, keeps their history, and goes
 * by what they have accepted and rejected. Open requests are kept by the conversation that they wait
 * in, under the key that running agents have stored.
 */
export class UIAgent extends RootAgent<{ errands: Map<string, OpenRequest> }> {
  static conversations = { requesting, listening, borrowing, sharing }

  start(): void {
    this.state = { errands: new Map() }
  }

  async onMessage(message: Message): Promise<void> {
    if (message.performative !== 'request') return
    if (!isFromUser(message))
      return this.reply(message, refusal(`${this.name} serves its own user only.`))
    const reason = await this.obey(Object(message.content))
    this.reply(message, reason ? refusal(reason) : { performative: 'inform' })
  }

  /** The other members have said what solutions they share. */
  async borrowed(outcome: Outcome<Heard[]>): Promise<void> {
    const open = this.takeOpen(outcome.id)
    if (open) await this.submit(open, 'result' in outcome ? outcome.result : [])
  }

  async awake(ended: Outcome): Promise<void> {
    const open = this.takeOpen(ended.id)
    if (!open) return
    const history = this.use('mining-history')
    const fail = (reason: string): Promise<void> => history.end(open.id, { kind: 'failed', reason })
    if ('error' in ended) return fail(ended.error)
    const outcome = ended.result as MiningOutcome
    // What is written and tested is the user's own examples, whatever a server says.
    const { examples = [] } = (await history.get(open.id)) ?? {}
    if (outcome?.kind === 'found' && outcome.examples?.length !== examples.length)
      return fail(`${open.server} has not tried every example. Give your answer as an --example.`)
    await history
      .end(open.id, outcome?.kind === 'found' ? { ...outcome, examples } : outcome)
      .catch(error => fail(`The answer of ${open.server} cannot be read. ${messageOf(error)}`))
  }

  attach(ticket: string, analyst: string, conversation: string): boolean {
    const open = this.state.errands.get(ticket)
    if (!open || open.analysis || analyst !== `TAAgent@${open.server}`) return false
    open.analysis = conversation
    return true
  }

  isAttended(ticket: string): boolean {
    return this.state.errands.get(ticket)?.isAttended ?? false
  }

  async tell(ticket: string, news: MiningNews): Promise<void> {
    const open = this.state.errands.get(ticket)
    if (!open || (news?.kind === 'message' && !open.isTraced)) return
    await this.use('mining-history')
      .tell(open.id, news)
      .catch(error => this.log(`News from ${open.server} was ignored.`, error))
  }

  /** Returns why it will not. */
  private async obey(order: UserOrder): Promise<string | undefined> {
    const history = this.use('mining-history')
    if ('mine' in order) {
      await this.begin(order)
    } else if ('answer' in order) {
      await this.answer(order.answer, { example: order.example, words: order.words })
    } else if ('leave' in order) {
      const open = this.openRequest(order.leave)
      if (open) open.isAttended = false
      await this.answer(order.leave, {})
    } else if ('cancel' in order) {
      return this.callOff(order.cancel)
    } else if ('judge' in order) {
      const entry = await history.get(order.judge)
      if (entry?.outcome?.kind !== 'found') return `Request ${order.judge} has given no program.`
      await history.judge(order.judge, order.verdict, order.isShared)
    } else if ('forget' in order) {
      if (this.openRequest(order.forget))
        return `Request ${order.forget} is still under way. \`are cancel ${order.forget}\` ends it.`
      await history.forget(order.forget)
    } else return `${this.name} takes its orders from \`are mine\`.`
    return undefined
  }

  private async begin(order: Extract<UserOrder, { mine: number }>): Promise<void> {
    const history = this.use('mining-history')
    const entry = await history.get(order.mine)
    if (!entry || entry.outcome || this.openRequest(entry.id)) return
    const { id, server, text, examples } = entry
    const open = { id, server, isAttended: order.isAttended, isTraced: order.isTraced }
    const { known, suggestions } = await history.recall({ text, examples })
    for (const suggestion of suggestions) await history.tell(id, { kind: 'suggestion', suggestion })
    const to = known.length > 0 ? [] : atOtherPeers('UIAgent', this)
    const input = { performative: 'query-ref', content: text, timeoutMs: miningLimits.sharingMs }
    this.state.errands.set(converse(this, borrowing, { to, input, onEnd: 'borrowed' }), open)
  }

  private async submit(open: OpenRequest, others: Heard[]): Promise<void> {
    const history = this.use('mining-history')
    const { text = '', examples = [] } = (await history.get(open.id)) ?? {}
    const { known, rejected, preferences } = await history.recall({ text, examples })
    const refused = new Set(rejected.map(program => encodeAsTree(program)))
    for (const { peer, content } of others) {
      for (const { text, isSame, ...solution } of await history.screen(content).catch(() => [])) {
        if (refused.has(encodeAsTree(solution.program))) continue
        const suggestion = { text, expression: solution.expression, from: peer }
        await history.tell(open.id, { kind: 'suggestion', suggestion })
        if (isSame && known.length < miningLimits.known) known.push(solution)
      }
    }
    const { isAttended, isTraced, server } = open
    const input: ServiceRequest = {
      text,
      examples,
      known,
      rejected,
      preferences,
      isAttended,
      isTraced,
    }
    const ticket = converse(this, requesting, { to: `TMAgent@${server}`, input, onEnd: 'awake' })
    this.state.errands.set(ticket, open)
  }

  private async answer(id: number, answer: Answer): Promise<void> {
    const history = this.use('mining-history')
    const analysis = this.openRequest(id)?.analysis
    if (!analysis || !(await history.get(id))?.question) return
    if (answer.example) await history.addExample(id, answer.example)
    signal(this, analysis, 'answer', answer)
  }

  private async callOff(id: number): Promise<string | undefined> {
    const [ticket] = [...this.state.errands].find(([, open]) => open.id === id) ?? []
    if (ticket === undefined) return `Request ${id} has ended already.`
    const reason = 'The request was cancelled.'
    // It ends here and now, also if its server is off, or has not been asked yet.
    this.state.errands.delete(ticket)
    signal(this, ticket as typeof requesting.id, 'cancel', reason)
    await this.use('mining-history').end(id, { kind: 'failed', reason, isCancelled: true })
    return undefined
  }

  private openRequest(id: number): OpenRequest | undefined {
    return [...this.state.errands.values()].find(open => open.id === id)
  }

  private takeOpen(conversation: string): OpenRequest | undefined {
    const open = this.state.errands.get(conversation)
    this.state.errands.delete(conversation)
    return open
  }
}
