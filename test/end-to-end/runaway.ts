import { eventually, type PeerProcess } from './processes.ts'
import { agentSource } from './scene.ts'

/** At the peer `host`, each turn spins until it is stopped, and the next begins at once. */
export const runawaySource = agentSource(`
  start() { this.go('host', 'spin') }
  spin() { for (;;); }
  onError() { this.after(0, 'spin') }`)

/**
 * Waits until the work has begun and ended within one turn of some runaway. On a slow machine that
 * may take several tries, while a host that made the work wait for the turn would never pass.
 */
export async function whileSpinning(host: PeerProcess, runaways: string[], work: () => unknown) {
  const turnsUnderWay = async () => {
    const seen = await Promise.all(runaways.map(agent => host.client.call('inspect', { agent })))
    return seen.flatMap(({ state, turns, setAside }, index) =>
      state === 'running' && turns > 0 ? [JSON.stringify([index, turns, setAside])] : [],
    )
  }
  await eventually('work to be done during one runaway turn', async () => {
    const before = await turnsUnderWay()
    if (before.length === 0) return false
    await work()
    return (await turnsUnderWay()).some(turn => before.includes(turn))
  })
}
