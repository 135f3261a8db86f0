// agentMom's example: clients register a service with a server, and take it back later.
//
//   are run examples/registry/server.ts --name registry
//   are events registry@lab-1 --follow
import { RootAgent, respondent } from 'are-agents/agent'
import { registration } from './ontology.ts'

interface Registrant {
  agent: string
  service: string
}

interface Serving {
  agent: Server
  ontology: typeof registration
}

const register = respondent<Serving>({
  ontology: registration,
  start: {
    register(talk, { sender, content }) {
      talk.agent.add({ agent: sender, service: content })
      talk.reply({ performative: 'reply', content: 'OK' })
    },
  },
})

const unregister = respondent<Serving>({
  ontology: registration,
  start: {
    unregister(talk, { sender, content }) {
      const wasThere = talk.agent.remove({ agent: sender, service: content })
      if (wasThere) talk.reply({ performative: 'reply', content: 'OK' })
      else talk.reply({ performative: 'refuse', content: `${content} is not registered.` })
    },
  },
})

export default class Server extends RootAgent<{ registrants: Registrant[] }> {
  static conversations = { register, unregister }

  start(): void {
    this.state = { registrants: [] }
  }

  add(registrant: Registrant): void {
    if (this.placeOf(registrant) < 0) this.state.registrants.push(registrant)
    this.emit(this.state.registrants)
  }

  remove(registrant: Registrant): boolean {
    const place = this.placeOf(registrant)
    if (place < 0) return false
    this.state.registrants.splice(place, 1)
    this.emit(this.state.registrants)
    return true
  }

  private placeOf({ agent, service }: Registrant): number {
    return this.state.registrants.findIndex(one => one.agent === agent && one.service === service)
  }
}
