// What the sandbox asks the host, which has ICU, about locales. A question is an encoded list of
// plain values, and the answer is an encoded `{value}` or `{error}`.

export const intlKinds = [
  'Collator',
  'DateTimeFormat',
  'DisplayNames',
  'DurationFormat',
  'ListFormat',
  'Locale',
  'NumberFormat',
  'PluralRules',
  'RelativeTimeFormat',
  'Segmenter',
] as const

export type IntlKind = (typeof intlKinds)[number]

/** Those of the peer's Node. */
export type IntlMembers = Partial<Record<IntlKind, { methods: string[]; getters: string[] }>>

export type Segment = Omit<Intl.SegmentData, 'input'>

/** `segment` answers with the segments that begin within this many characters. */
export const segmentedChars = 1024

export interface IntlHost {
  /** `settings` encodes a constructor's arguments. Without a `kind`, `member` is a plain function. */
  intl(kind: IntlKind | '', settings: string, member: string, args: string): string
  /** A sort makes so many of these that they go unencoded. The settings are known to be good. */
  collate(settings: string, one: string, other: string): number
}
