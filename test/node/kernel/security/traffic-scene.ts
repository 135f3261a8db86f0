import { room } from '../../../../node/kernel/mail/waiting-senders.ts'
import { listAgents } from '../../../../node/kernel/management/census.ts'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { launch } from '../../../../node/kernel/management/launch.ts'
import { renew } from '../../../../node/kernel/management/renewal.ts'
import { statements } from '../../../../node/kernel/security/statements.ts'
import { Sniffer } from '../../../../node/kernel/sniffing/sniffer.ts'
import { second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { garbled, Laden, withFieldChanged } from './decoders-scene.ts'

/** `FUZZ=20` in the environment tries twenty times as many. */
const effort = Number(process.env.FUZZ ?? 1)
export const seedsUpTo = (count: number) =>
  Array.from({ length: count * effort }, (_, at) => at + 1)

/** Lets the work succeed, be refused clearly, or wait for an answer that was garbled. */
export async function attempt(world, work: Promise<unknown>) {
  let isOver = false
  const over = () => {
    isOver = true
  }
  work.then(over, error => {
    if (!['AreError', 'Rejection'].includes(error.name)) world.fail(error.stack)
    over()
  })
  await world.until(() => isOver, 600 * second)
  await world.run(100)
}

class LadenTwo extends Laden {
  static version = 2
}

const wait = host => host.use('are:step').sleep(60_000)
const quick = host => host.name

/** It leaves a step behind, which is cancelled. */
async function errand(trip) {
  await Promise.race([trip.at('m', wait, 1), trip.at('m', quick, 2)])
}

/** A day that uses every port and every call of the core. */
export async function busyDay({ world, a, b, m }) {
  const order = (peer, agent, fields) => attempt(world, giveOrder(peer.core, agent, fields))
  m.core.authority.adopt(a.core.owner)
  launch(a.core, {
    content: { code: world.codeFor({ default: errand, wait, quick }), resources: [] },
    exportName: 'default',
    className: 'Errand',
    editions: [{ exportName: 'default', version: 0, isJourney: true }],
    args: 'null',
  })
  await world.run(second)
  const laden = a.launch(Laden, b.launch(Listener))
  await order(a, laden, { kind: 'move', peer: 'm' })
  await order(b, laden, { kind: 'where', evenIfFrozen: false })
  await order(a, laden, { kind: 'inspect', evenIfFrozen: false })
  await attempt(world, renew(a.core, laden, {}))
  await attempt(world, m.startUpgrade(laden, LadenTwo))
  await attempt(world, listAgents(a.core))
  await attempt(world, a.core.calls.call(m.key, statements, {}))
  await attempt(world, a.core.calls.call(m.key, room, { receiver: laden, senders: ['User@m#0'] }))
  await attempt(world, a.core.sightings.seek(laden))
  const sniffer = new Sniffer(a.core, {})
  sniffer.take()
  await world.run(100)
  b.tell(laden, 'hello')
  m.tell(laden, 'hello')
  await world.run(second)
  sniffer.stop()
  const fromOutside = { performative: 'inform', content: '"hello"', receivers: [laden] }
  a.core.gateway.bringIn('fipa.shop.till@a', fromOutside)
  await world.run(100)
  m.restart()
  await world.run(100)
  m.replaceDisk(m.backUp())
  m.start()
  await world.run(100)
  b.crash()
  m.replaceDisk(m.backUp())
  m.start()
  await world.run(3 * second)
  await attempt(world, a.core.recovery.recover(laden))
  b.start()
  await world.run(100)
  await order(m, laden, { kind: 'move', peer: 'b' })
  await attempt(world, a.core.recovery.recover(laden, a.core.checkpoints.list(laden)[0]?.id))
  await order(m, laden, { kind: 'kill' })
}

export const mutated = (bytes, random) =>
  random.chance(0.15) ? garbled(bytes, random) : withFieldChanged(bytes, random, 'body')
