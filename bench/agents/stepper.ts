import type { Host, Trip } from 'are-agents/agent'

type Args = { kind: 'steps' | 'calls'; count: number; callee?: string }

const load = 'x'.repeat(1024)

export function step(_: Host): string {
  return load
}

/** Takes steps at its peer, or calls a `Counter`, one after the other and with 1 KiB each. */
export default async function (trip: Trip, { kind, count, callee = '' }: Args): Promise<void> {
  for (let done = 0; done < count; done++) {
    if (kind === 'steps') await trip.at(trip.here, step)
    else await trip.ask(callee, load)
  }
}
