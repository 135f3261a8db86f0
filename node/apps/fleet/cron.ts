// What a cron expression means. The library only reckons times here, and sets no timer of its own.
import { Cron } from 'croner'
import { AreError, messageOf } from '../../errors.ts'
import { fleetLimits } from './limits.ts'

export interface Timing {
  cron: string
  tz: string
}

const form = `Give five fields, as in '30 2 * * mon-fri': minute, hour, day, month and weekday.`

/** The timing in its stored spelling. Throws unless it has a time after `now`. */
export function checkedTiming(given: Timing, now: number): Timing {
  if (given.cron.length > fleetLimits.cronChars) {
    const message = `A cron expression may have ${fleetLimits.cronChars} characters. ${form}`
    throw new AreError('invalid', message)
  }
  const timing = { cron: given.cron.trim().split(/\s+/).join(' '), tz: checkedZone(given.tz) }
  const refusal = (fault: string): AreError =>
    new AreError('invalid', `The cron expression ${JSON.stringify(timing.cron)} ${fault} ${form}`)
  // The library would take such a text for one date.
  if (timing.cron.includes(':')) throw refusal('has a colon.')
  let next: number | undefined
  try {
    next = nextTime(timing, now)
  } catch (error) {
    throw refusal(`cannot be read: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}.`)
  }
  if (next === undefined) throw refusal('names no time that is yet to come.')
  return timing
}

/** The first time that is later than `after`, if there is one. */
export function nextTime({ cron, tz }: Timing, after: number): number | undefined {
  return new Cron(cron, { timezone: tz }).nextRun(new Date(after))?.getTime()
}

export function inWords({ cron, tz }: Timing): string {
  return new Cron(cron, { timezone: tz }).describe() ?? cron
}

function checkedZone(given: string): string {
  const zone = given.trim()
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions()
    // Only the letter case is taken over: for Asia/Kolkata it answers Asia/Calcutta.
    return timeZone.toLowerCase() === zone.toLowerCase() ? timeZone : zone
  } catch {
    const message = `No time zone is named ${JSON.stringify(zone.slice(0, 64))}. Give one such as Europe/Berlin, America/New_York or UTC.`
    throw new AreError('invalid', message)
  }
}
