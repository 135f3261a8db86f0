// The questions that `Intl` and the locale methods put to the host.
import { type ErrorRecord, errorOf } from '../formats/error-record.ts'
import type { IntlHost, IntlKind } from '../formats/intl.ts'
import { decode, encodeAsTree } from '../formats/state-codec.ts'

export type Options = Record<string, unknown>

let host: IntlHost
/** The settings that the host has last found good. */
let goodCollation: string | undefined

export function connectIntl(to: IntlHost): void {
  host = to
}

export function ask<Answer>(
  kind: IntlKind | '',
  settings: string,
  member: string,
  args: unknown[] = [],
): Answer {
  const answer = decode(host.intl(kind, settings, member, encodeAsTree(args, 'arguments')))
  const { value, error } = answer as { value: Answer; error?: ErrorRecord }
  if (error) throw errorOf(error)
  return value
}

export function collate(settings: string, one: string, other: string): number {
  if (settings !== goodCollation) {
    ask('Collator', settings, 'constructor')
    goodCollation = settings
  }
  try {
    return host.collate(settings, one, other)
  } catch (thrown) {
    // The host's functions throw only a text.
    throw typeof thrown === 'string' ? new RangeError(thrown) : thrown
  }
}

export function settingsOf(locales: unknown, options: unknown): string {
  if (locales === undefined && options === undefined) return '[]'
  const tags = tagsOf(locales) ?? (locales === null ? null : [])
  return JSON.stringify(options === undefined ? [tags] : [tags, optionsOf(options)])
}

export function tagsOf(locales: unknown): unknown {
  if (typeof locales !== 'object' || locales === null) return locales
  if (Reflect.get(locales, Symbol.toStringTag) === 'Intl.Locale') return String(locales)
  return Array.from(locales as ArrayLike<unknown>, tag => (Object(tag) === tag ? `${tag}` : tag))
}

/** With its inherited fields, and each as a value that JSON keeps. */
export function optionsOf(options: unknown): Options | null | undefined {
  if (options === undefined || options === null) return options
  const plain: Options = {}
  for (const key in options as Options) {
    const value = (options as Options)[key]
    if (value === undefined || typeof value === 'function') continue
    const isKept = value === null || typeof value === 'boolean' || Number.isFinite(value)
    plain[key] = isKept ? value : String(value)
  }
  return plain
}
