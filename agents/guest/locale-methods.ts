// The language's methods that depend on a locale, in terms of `Intl` as ECMA-402 defines them.
import { defineHidden } from '../formats/error-kinds.ts'
import type { IntlHost } from '../formats/intl.ts'
import { makeIntl } from './intl.ts'
import { ask, collate, connectIntl, optionsOf, settingsOf, tagsOf } from './intl-calls.ts'

type Part = 'date' | 'time'

const parts = {
  date: { filled: ['year', 'month', 'day'], others: ['weekday'] },
  time: { filled: ['hour', 'minute', 'second'], others: ['dayPeriod', 'fractionalSecondDigits'] },
}

export function installIntl(host: IntlHost): void {
  connectIntl(host)
  // Made at its first use, since most agents have none.
  Object.defineProperty(globalThis, 'Intl', {
    configurable: true,
    get() {
      defineHidden(globalThis, 'Intl', makeIntl())
      return Intl
    },
    set: value => defineHidden(globalThis, 'Intl', value),
  })
  defineHidden(String.prototype, 'localeCompare', localeCompare)
  defineHidden(String.prototype, 'toLocaleLowerCase', caseMethod('Lower'))
  defineHidden(String.prototype, 'toLocaleUpperCase', caseMethod('Upper'))
  defineHidden(Number.prototype, 'toLocaleString', numberMethod)
  defineHidden(BigInt.prototype, 'toLocaleString', numberMethod)
  defineHidden(Date.prototype, 'toLocaleString', dateMethod('date', 'time'))
  defineHidden(Date.prototype, 'toLocaleDateString', dateMethod('date'))
  defineHidden(Date.prototype, 'toLocaleTimeString', dateMethod('time'))
  defineHidden(Array.prototype, 'toLocaleString', listMethod)
  defineHidden(Object.getPrototypeOf(Uint8Array.prototype), 'toLocaleString', listMethod)
}

function localeCompare(this: string, other: string, locales: unknown, options: unknown): number {
  return collate(settingsOf(locales, options), `${this}`, `${other}`)
}

function caseMethod(to: 'Lower' | 'Upper') {
  return function (this: string, locales: unknown): string {
    // The default locale has no rules of its own.
    if (locales === undefined) return `${this}`[`to${to}Case`]()
    return ask('', '', `toLocale${to}Case`, [`${this}`, tagsOf(locales)])
  }
}

function numberMethod(this: number | bigint, locales: unknown, options: unknown): string {
  return ask('NumberFormat', settingsOf(locales, options), 'format', [this.valueOf()])
}

function dateMethod(...shown: Part[]) {
  return function (this: Date, locales: unknown, given: unknown = {}): string {
    const time = this.getTime()
    if (Number.isNaN(time)) return 'Invalid Date'
    const options = optionsOf(given)
    if (!options) throw new TypeError('The options are null.')
    const absent: Part = shown.includes('date') ? 'time' : 'date'
    if (shown.length === 1 && `${absent}Style` in options) {
      throw new TypeError(`Invalid option : ${absent}Style`)
    }
    const choices = shown.flatMap(part => [
      ...parts[part].filled,
      ...parts[part].others,
      `${part}Style`,
    ])
    if (!choices.some(key => key in options)) {
      for (const part of shown) for (const key of parts[part].filled) options[key] = 'numeric'
    }
    return ask('DateTimeFormat', settingsOf(locales, options), 'format', [time])
  }
}

/** QuickJS's own does not pass the arguments on. */
function listMethod(
  this: ArrayLike<number | undefined>,
  locales?: string,
  options?: object,
): string {
  return Array.from(this, item => item?.toLocaleString(locales, options)).join(',')
}
