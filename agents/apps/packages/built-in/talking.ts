// A `CRAgent` carries this whole bundle to peers with version 1 of the agent API, where it must load.
// So the bundle has its own copy of these functions, and only the stationary agents converse.
// biome-ignore-all lint/style/noRestrictedImports: these are the public functions, by another path
import { respondent } from '../../../sdk/conversations/machine.ts'

export { converse, signal } from '../../../sdk/conversations/calls.ts'
export { initiator, respondent } from '../../../sdk/conversations/machine.ts'

/** A notice or a `cancel` that reached no one needs no remedy, and no line in the log. */
export const undelivered = respondent({ start: { failure() {} } })
