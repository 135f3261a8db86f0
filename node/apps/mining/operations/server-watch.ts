import { second } from '../../../limits.ts'
import type { Cancel } from '../../../platform/clock.ts'
import type { AppHost } from '../../app-host.ts'

const lookMs = 2 * second

/** A request waits long for a server that has gone, so its user is told why nothing happens. */
export function watchServer(
  { members, calls, tasks }: AppHost,
  server: string,
  tell: (text: string) => void,
): Cancel {
  let wasConnected = true
  let stop = tasks.after(lookMs, look)

  function look(): void {
    const member = members.named(server)
    const isConnected = member !== undefined && calls.canReach(member.key)
    if (isConnected && !wasConnected) tell(`${server} is back.`)
    if (wasConnected && !isConnected) tell(`${server} is not connected. The task waits for it.`)
    wasConnected = isConnected
    stop = tasks.after(lookMs, look)
  }

  return () => stop()
}
