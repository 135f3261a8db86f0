// Reports what each machine holds. Run it every night:
//
//   are run inventory.ts --cron '30 2 * * *' --tz Europe/Berlin --group inventory
//   are events --group inventory                           # a report for each night
//   are upgrade --group inventory inventory.ts             # after a change
import type { Host, Trip } from 'are-agents/agent'

/** Long enough for a machine that is just then restarting. */
const secondRoundAfterMs = 15 * 60_000

export async function count(host: Host) {
  return { packages: await host.use('warehouse').count(), shares: await host.files.shares() }
}

export default async function inventory(trip: Trip) {
  const startedAt = new Date()
  const machines: Record<string, Awaited<ReturnType<typeof count>>> = {}
  /** Gives the reason for each machine that could not be counted. */
  const round = async (peers: string[]) => {
    const missed: Record<string, string> = {}
    for (const row of await trip.each(peers, count)) {
      if ('value' in row) machines[row.peer] = row.value
      else missed[row.peer] = row.error.message
    }
    return missed
  }

  let missed = await round(trip.peers({ all: true }))
  if (Object.keys(missed).length > 0) {
    await trip.sleep(secondRoundAfterMs)
    missed = await round(Object.keys(missed))
  }
  trip.emit({ startedAt, machines, missed })
  return { startedAt, machines, missed }
}
