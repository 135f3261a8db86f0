import type { Level } from './message.ts'

export const lowestFirst: Level[] = ['guest', 'member', 'owner']

export function grants(level: Level, needed: Level): boolean {
  return lowestFirst.indexOf(level) >= lowestFirst.indexOf(needed)
}

const becauseOfRoute = 'because its route includes'

/** What stands in the route of an agent that was launched without grants, in the place of a peer. */
export const ungrantedLaunch = 'a launch without grants'
export const whyUngranted =
  'it was launched without grants. Launch it with `are run`, or from `are mcp --with-grants`'

/** A clause for a refusal: why an agent has its level at the peer `here`. It has no full stop. */
export function whyLevel(
  agent: string,
  { level, loweredBy }: { level: Level; loweredBy?: string | undefined },
  here: string,
): string {
  if (loweredBy === undefined) return `the owner of ${agent} is a ${level} at ${here}`
  if (loweredBy === ungrantedLaunch)
    return `${agent} is only a ${level} at ${here}, because ${whyUngranted}`
  return `${agent} is only a ${level} at ${here}, ${becauseOfRoute} ${loweredBy}. ${wayOut(agent)}`
}

/** Whether a new agent of the same owner might not have met this refusal. */
export function blamesRoute(refusal: string): boolean {
  return refusal.includes(becauseOfRoute)
}

export function wayOut(agent: string): string {
  return `Send a separate agent there, or bring this one home, check it and run \`are trust ${agent}\``
}
