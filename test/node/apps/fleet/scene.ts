import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { progressOf } from '../../../../node/apps/fleet/placements.ts'

const bundles = new Map()

export function codeOf(world, Agent) {
  if (!bundles.has(Agent)) bundles.set(Agent, { default: Agent })
  return { code: world.codeFor(bundles.get(Agent)) }
}

export function orderFor(world, Agent, args?: unknown, terms = {}) {
  const content = { ...codeOf(world, Agent), resources: [] }
  return { content, exportName: 'default', className: Agent.name, args: encode(args), ...terms }
}

export const statusesOf = (peer, placements) =>
  placements.map(placement => `${placement.peer} ${progressOf(peer.core, placement).status}`)

export const eventsOf = (peer, group: string) =>
  peer.fleet.groups.events.page(group, 0, Infinity).map(({ value }) => decode(value))

/** Takes a peer out of everyone's list of members. Returns the way to let it in. */
export function keepOut(world, outsider) {
  let isOut = true
  const isIn = member => member && (!isOut || member.key !== outsider.key)
  for (const { core } of world.othersThan(outsider)) {
    const { members } = core
    core.members = {
      ...members,
      all: () => members.all().filter(isIn),
      get: key => (isIn(members.get(key)) ? members.get(key) : undefined),
      named: name => (isIn(members.named(name)) ? members.named(name) : undefined),
    }
    core.membersChanged()
  }
  return () => {
    isOut = false
  }
}

/** Says where and as what it starts, is upgraded and ends. */
export class Sentry extends RootAgent {
  static version = 1

  start() {
    this.state = []
    this.emit(`${this.here.name} starts ${(this.constructor as typeof Sentry).version}`)
  }

  onMessage() {
    this.emit(`${this.here.name} has ${this.state}`)
  }

  onEnd() {
    this.emit(`${this.here.name} ends`)
  }
}

export const sentryOfVersion = (version: number) =>
  class extends Sentry {
    static version = version

    static upgrade(saved, fromVersion) {
      return [...saved, `${fromVersion}>${version}`]
    }
  }
