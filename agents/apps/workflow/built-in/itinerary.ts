import type { Visit, Worklist } from '../formats/duties.ts'

export interface Whereabouts {
  here: string
  home: string
  /** Whether that peer is in reach, and has not just turned the actor away. */
  isOpen(peer: string): boolean
}

/** Where an actor should be, once it has offered the work that there is for the person here. */
export function nextStop({ agenda }: Worklist, { here, home, isOpen }: Whereabouts): string {
  const unreached = agenda.filter(visit => !visit.isReached && visit.person !== here)
  const awaited = peopleIn(agenda)
  // While someone is away it waits at home, so that it is not shut in with another's laptop.
  const choices =
    unreached.length > 0
      ? [...peopleIn(unreached), home]
      : [...awaited.filter(person => person === here), ...awaited, home]
  return choices.find(peer => peer === here || isOpen(peer)) ?? here
}

function peopleIn(visits: Visit[]): string[] {
  return visits.filter(visit => visit.isPresent).map(visit => visit.person)
}
