import { respondent } from 'are-agents/agent'

/** A `cancel` that reached no one needs no remedy, and no line in the log. */
export const undelivered = respondent({ start: { failure() {} } })
