// Offers to translate numbers into one language, for as long as it lives.
//
//   are services start
//   are run examples/translators/translator.ts --args '"de"'
//   are services
import { type Message, offer, RootAgent } from 'are-agents/agent'

const numbers: Record<string, Record<string, string>> = {
  de: { one: 'eins', two: 'zwei', three: 'drei' },
  fr: { one: 'un', two: 'deux', three: 'trois' },
}

export default class Translator extends RootAgent<{ language: string }> {
  start(language = 'de'): void {
    this.state = { language }
    offer(this, 'translate', 'translate', {
      description: 'English numbers up to three',
      properties: { to: language },
    })
  }

  translate(request: Message<string>): void {
    const word = numbers[this.state.language]?.[request.content]
    if (typeof word === 'string') this.reply(request, { performative: 'inform', content: word })
    else this.reply(request, { performative: 'refuse', content: 'That word is too hard.' })
  }
}
