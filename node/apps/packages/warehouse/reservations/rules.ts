// Which reservations hold for a name. Nothing here does I/O.

export interface Reservation {
  /** A package, or a scope such as `@acme`. */
  name: string
  /** Those that may add it. */
  peers: string[]
  /** The peer whose settings say so. */
  by: string
}

/** The reservations of one peer, by name in lower case. */
export type Rules = Map<string, Reservation>

export function rulesOf(by: string, reserved: [name: string, peers: string[]][]): Rules {
  const rules: Rules = new Map()
  for (const [given, peers] of reserved) {
    const name = given.toLowerCase()
    rules.set(name, { name, peers: [...(rules.get(name)?.peers ?? []), ...peers], by })
  }
  return rules
}

/** A package's own entry comes before that of its scope. */
export function ruleFor(rules: Rules, name: string): Reservation | undefined {
  const lower = name.toLowerCase()
  return rules.get(lower) ?? rules.get(lower.split('/', 1)[0] ?? '')
}

/** All must agree, so that no one lets themselves in by reserving a name again. */
export function allow(reservations: Reservation[], addedBy: string): boolean {
  const adder = addedBy.toLowerCase()
  return reservations.every(({ peers }) => peers.some(peer => peer.toLowerCase() === adder))
}
