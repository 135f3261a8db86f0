/** What is known of one roamer once the run is over. */
export interface Account {
  name: string
  /** The peers that say that they hold it. */
  holders: string[]
  /** The hops that its peers counted. */
  hops: number
  /** How many letters it was to send. */
  quota: number
  state: { sent: Record<string, number>; heard: number; arrivals: number }
  /** What it emitted, as its home has it. */
  events: any[]
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0)

/** Returns a line for each broken promise. */
export function audit(accounts: Account[]): string[] {
  return accounts.flatMap(({ name, holders, hops, quota, state, events }) => {
    const ofKind = (kind: string) => events.filter(event => event.kind === kind)
    const letters = ofKind('letter')
    const sent = sum(Object.values(state.sent))
    return [
      holders.length === 0 && `${name} is lost`,
      holders.length > 1 && `${name} is doubled: it is at ${holders.join(' and ')}`,
      sent !== quota && `${name} sent ${sent} of its ${quota} letters`,
      state.arrivals !== hops && `${name} remembers ${state.arrivals} of its ${hops} hops`,
      state.heard !== letters.length &&
        `${name} remembers ${state.heard} letters, and reported ${letters.length}`,
      ...ofKind('failure').map(({ reason }) => `${name} got a failure: ${reason}`),
      ...faultsIn(ofKind('arrival'), hops).map(fault => `the arrivals of ${name}: ${fault}`),
      ...accounts.flatMap(from =>
        faultsIn(
          letters.filter(letter => letter.sender === from.name),
          from.state.sent[name] ?? 0,
        ).map(fault => `from ${from.name} to ${name}: ${fault}`),
      ),
    ].filter(fault => fault !== false)
  })
}

/** The numbers should be 1 to `count`, in order. */
function faultsIn(events: { number: number }[], count: number): string[] {
  const faults = []
  const seen = new Set<number>()
  let highest = 0
  for (const { number } of events) {
    if (seen.has(number)) faults.push(`${number} is doubled`)
    else if (number > count) faults.push(`${number} is one too many`)
    else if (number < highest) faults.push(`${number} is out of order`)
    seen.add(number)
    highest = Math.max(highest, number)
  }
  for (let number = 1; number <= count; number++) {
    if (!seen.has(number)) faults.push(`${number} is lost`)
  }
  return faults
}
