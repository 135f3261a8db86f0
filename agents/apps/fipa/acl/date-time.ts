// FIPA's time token, such as 20300102T030405678Z.
import { AclError } from './error.ts'

const tokenPattern = /^([+-]?)(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})(Z?)$/i
const dayMs = 24 * 60 * 60 * 1000

/** Without the Z it is local time. With a sign it is a span from now. */
export function readDateTime(token: string): number | undefined {
  const [, sign, year, month, day, hour, minute, second, ms, zone] = tokenPattern.exec(token) ?? []
  if (sign === undefined) return undefined
  if (sign !== '') {
    const days = Number(year) * 365 + Number(month) * 30 + Number(day)
    const seconds = (Number(hour) * 60 + Number(minute)) * 60 + Number(second)
    return Date.now() + Number(`${sign}1`) * (days * dayMs + seconds * 1000 + Number(ms))
  }
  const iso = `${year}-${month}-${day}T${hour}:${minute}:${second}.${ms}`
  // Date takes February 30 for a day in March.
  if (new Date(`${iso}Z`).toJSON() !== `${iso}Z`) return undefined
  return Date.parse(zone ? `${iso}Z` : iso)
}

export function writeDateTime(timeMs: number): string {
  const iso: string | null = new Date(timeMs).toJSON()
  if (iso === null || !/^\d{4}-/.test(iso)) {
    throw new AclError(`replyBy is ${timeMs}, and FIPA's times lie in the years 0 to 9999.`)
  }
  return iso.replace(/[-:.]/g, '')
}
