import type { Trip } from 'are-agents/agent'

/** Each wait is a turn and an entry of the journal. Returns the time of one, early and at the end. */
export default async function (
  trip: Trip,
  { entries, sample }: { entries: number; sample: number },
) {
  const msOfEach = async (count: number): Promise<number> => {
    const startedAt = Date.now()
    for (let done = 0; done < count; done++) await trip.sleep(0)
    return (Date.now() - startedAt) / count
  }
  await msOfEach(100)
  const earlyMs = await msOfEach(sample)
  await msOfEach(entries - 100 - sample)
  return { earlyMs, lateMs: await msOfEach(sample) }
}
