// Has one word translated in three ways. Start it before the French translator, and the Broker
// holds its request until that one comes.
//
//   are run examples/translators/tourist.ts --args '{"word": "two", "to": "fr"}' --wait
//   are run examples/translators/translator.ts --args '"fr"'
import { askFor, findProvider, type Outcome, type Provider, RootAgent } from 'are-agents/agent'

interface State {
  word: string
  to: string
  answers: Record<string, string>
}

export default class Tourist extends RootAgent<State> {
  start({ word = 'two', to = 'de' } = {}): void {
    this.state = { word, to, answers: {} }
    askFor(this, 'FrontAgent', 'translate', word, 'fromFrontAgent', { where: { to } })
  }

  fromFrontAgent(outcome: Outcome<string>): void {
    const { word, to, answers } = this.state
    answers.frontAgent = said(outcome)
    askFor(this, 'Broker', 'translate', word, 'fromBroker', { where: { to }, timeoutMs: 60_000 })
  }

  fromBroker(outcome: Outcome<string>): void {
    this.state.answers.broker = said(outcome)
    findProvider(this, 'translate', 'found', { where: { to: this.state.to } })
  }

  found(outcome: Outcome<Provider>): void {
    if ('error' in outcome) this.fromProvider(outcome)
    else askFor(this, outcome.result.name, 'translate', this.state.word, 'fromProvider')
  }

  fromProvider(outcome: Outcome<string>): void {
    this.finish({ ...this.state.answers, matchmaker: said(outcome) })
  }
}

function said(outcome: Outcome<string>): string {
  return 'error' in outcome ? outcome.error : outcome.result
}
