// Leaves a peer with events, log lines and steps to show, as many of each as it is told.
import type { Host, Trip } from 'are-agents/agent'

export const name = (host: Host, _: number): string => host.name

export default async function crowd(trip: Trip, count: number): Promise<void> {
  for (let done = 0; done < count; done++) {
    trip.emit({ done })
    trip.log('Done:', done)
    if (done % 500 === 499) await trip.sleep(0)
  }
  await trip.map(name, Array(count / 10).keys())
}
