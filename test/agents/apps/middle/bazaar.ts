// Simulated peers with the real middle agents, and puppets that provide and request.

import * as middle from '../../../../agents/apps/middle/built-in/index.ts'
import { middleRoles } from '../../../../agents/apps/middle/formats/offers.ts'
import {
  askFor,
  findProvider,
  findProviders,
  offer,
  RootAgent,
  withdraw,
} from '../../../../agents/index.ts'
import { middle as middleApp } from '../../../../node/apps/middle/app.ts'
import { second } from '../../../../node/limits.ts'
import { openOn } from '../../../node/apps/simulated.ts'
import { network, type Peer } from '../../../simulation/scene.ts'

const functions = { offer, withdraw, findProvider, findProviders, askFor }

/** Calls the functions that it is told to. It emits each request, outcome and other message. */
class Trader extends RootAgent {
  onMessage({ performative, content }) {
    if (performative !== 'call') return this.emit({ mail: performative })
    const [name, ...args] = content
    if (name in functions) functions[name](this, ...args)
    else this[name](...args)
  }

  serve(request) {
    const { content, sender, level } = request
    this.emit({ asked: content, sender, level })
    if (content === 'throw') throw new Error('Out of stock')
    if (content === 'ignore') return
    this.reply(request, { performative: 'agree' })
    this.reply(request, { performative: 'inform', content: `${content} at ${this.here.name}` })
  }

  heard({ id, ...outcome }) {
    this.emit(outcome)
  }

  rest() {}
}

/** All three middle agents run at `m`. */
export async function bazaar() {
  const { world, ...peers } = await network('m', 'a', 'b', 'c')
  for (const peer of Object.values(peers)) {
    const load = () => ({ code: world.codeFor(middle), resources: [] })
    peer.buildIn(middleRoles.map(name => ({ name, begins: 'on-command', load })))
    const provide = () => openOn(peer.core, middleApp)
    provide()
    world.on('booted', machine => machine === peer && provide())
  }
  for (const role of middleRoles) peers.m.core.builtIns.start(role)

  const trader = (home: Peer) => {
    const name = home.launch(Trader)
    const events = () => home.eventsOf(name)
    const outcomes = () => events().filter(event => 'result' in event || 'error' in event)
    const order = (...call) => home.tell(name, call, { performative: 'call' })
    return {
      name,
      order,
      outcomes,
      asked: () => events().filter(event => 'asked' in event),
      log: () => home.logOf(name),
      async call(...call) {
        order(...call)
        await world.run(second)
      },
      /** Waits for the next outcome. */
      async outcomeOf(...call) {
        const { length } = outcomes()
        if (call.length > 0) order(...call)
        await world.until(() => outcomes().length > length)
        return outcomes()[length]
      },
    }
  }
  const provider = async (home: Peer, options = {}) => {
    const one = trader(home)
    await one.call('offer', 'print', 'serve', options)
    return one
  }
  const bookOf = (role: string, peer = peers.m) =>
    JSON.parse(peer.stateOf(`${role}@${peer.name}`).book)
  const listed = (role: string) => bookOf(role).listings.map(({ name }) => name)
  return { world, ...peers, trader, provider, bookOf, listed }
}
