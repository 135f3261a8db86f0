import { z } from 'zod'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { requireGrant } from '../../../../node/kernel/turns/services.ts'
import { second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

/** Does what each message says, and answers with what came of it. */
export class Puppet extends RootAgent<any> {
  async onMessage(message) {
    const { sender, performative, content, level, loweredBy } = message
    if (performative === 'inform') return this.emit({ content, level, loweredBy })
    if (!sender.startsWith('User@')) return
    const [deed, ...args] = content
    const outcome = await Promise.resolve(this[deed](...args)).catch(error => error.message)
    this.reply(message, { performative: 'inform', content: outcome })
  }

  travel(peer) {
    this.go(peer, 'rest')
  }

  rest() {}

  breed() {
    return this.spawn('default', {})
  }

  save() {
    this.checkpoint()
  }

  write(to, content) {
    this.send(to, { performative: 'inform', content })
  }

  vault(method) {
    return this.use('vault' as any)[method]()
  }
}

/** The members a, b and c and the guests g and h. Each has a `vault` service. */
export async function mixedNetwork() {
  const scene = await network('a', 'b', 'c', 'g', 'h')
  const { world, a, g, h } = scene
  for (const guest of [g, h]) guest.member.level = 'guest'
  const granted = new Set<string>()
  const method = (level, run: any = (_, caller) => caller.level) =>
    ({ kind: 'read', level, args: z.tuple([]), run }) as const
  for (const peer of world.machines as (typeof a)[]) {
    const terms = { what: 'drill', here: peer.name, howToGrant: 'Ask.' }
    const drill = (_, caller) => requireGrant(caller, owner => granted.has(owner), terms) ?? 'done'
    peer.provide('vault', {
      look: method('guest'),
      empty: method('owner'),
      drill: method('guest', drill),
    })
  }
  const have = async (agent: string, ...order: unknown[]) => {
    const answers = a.tell(agent, order)
    await world.until(() => answers.length > 0)
    await world.run(second)
    return answers[0].content
  }
  const tour = async (route: string[], agent = a.launch(Puppet)) => {
    await world.run(second)
    for (const peer of route) await have(agent, 'travel', peer)
    return agent
  }
  return { ...scene, granted, have, tour, levelOf: agent => have(agent, 'vault', 'look') }
}

export const audited = (peer, kind: string): string[] =>
  peer.core.audit.list().flatMap(entry => (entry.kind === kind ? entry.reason : []))
