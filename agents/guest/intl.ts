// `Intl`, with the classes and members of the peer's Node, which does the computing.
import { defineHidden } from '../formats/error-kinds.ts'
import { type IntlKind, type IntlMembers, type Segment, segmentedChars } from '../formats/intl.ts'
import { ask, collate, optionsOf, settingsOf, tagsOf } from './intl-calls.ts'

type Method = (settings: string, ...args: unknown[]) => unknown

/** These may be called without `new`, and their `format` or `compare` is bound. */
const oldKinds = ['Collator', 'DateTimeFormat', 'NumberFormat']

export function makeIntl(): object {
  const settings = new WeakMap<object, string>()
  const intl: Record<string, new (...args: unknown[]) => object> = {}

  function settingsIn(formatter: object, kind: IntlKind): string {
    const found = settings.get(formatter)
    if (found === undefined) throw new TypeError(`This is not an Intl.${kind}.`)
    return found
  }

  function methodOf(kind: IntlKind, name: string): Method {
    if (name === 'compare') return (given, one, other) => collate(given, `${one}`, `${other}`)
    if (name === 'segment') return (given, text) => new Segments(given, `${text}`)
    if (name === 'maximize' || name === 'minimize') {
      return given => Reflect.construct(intl.Locale as ObjectConstructor, [ask(kind, given, name)])
    }
    return (given, ...args) => ask(kind, given, name, argumentsFor(kind, name, args))
  }

  function classOf(kind: IntlKind, methods: string[], getters: string[]): object {
    const isOld = oldKinds.includes(kind)
    function Formatter(this: object, locales: unknown, options: unknown): object {
      if (!new.target && !isOld) throw new TypeError(`Constructor Intl.${kind} requires 'new'`)
      const formatter = new.target ? this : Object.create(Formatter.prototype)
      const given = settingsOf(kind === 'Locale' ? oneTag(locales) : locales, options)
      // Bad settings throw here, not at the first use.
      ask(kind, given, 'constructor')
      settings.set(formatter, given)
      return formatter
    }
    const { prototype } = Formatter
    const defineGetter = (name: string, get: (given: string) => unknown): void => {
      Object.defineProperty(prototype, name, {
        configurable: true,
        get() {
          return get(settingsIn(this, kind))
        },
      })
    }
    for (const name of getters) defineGetter(name, given => ask(kind, given, name))
    for (const name of methods) {
      const method = methodOf(kind, name)
      if (isOld && (name === 'format' || name === 'compare')) {
        defineGetter(name, given => method.bind(undefined, given))
        continue
      }
      defineHidden(prototype, name, function (this: object, ...args: unknown[]) {
        return method(settingsIn(this, kind), ...args)
      })
    }
    defineHidden(Formatter, 'name', kind)
    Object.defineProperty(prototype, Symbol.toStringTag, { value: `Intl.${kind}` })
    if (kind !== 'Locale') {
      defineHidden(Formatter, 'supportedLocalesOf', (locales: unknown, options: unknown) =>
        ask(kind, '', 'supportedLocalesOf', [tagsOf(locales), optionsOf(options)]),
      )
    }
    return Formatter
  }

  for (const [kind, { methods, getters }] of Object.entries(ask<IntlMembers>('', '', 'members'))) {
    defineHidden(intl, kind, classOf(kind as IntlKind, methods, getters))
  }
  defineHidden(intl, 'getCanonicalLocales', (locales: unknown) =>
    ask('', '', 'getCanonicalLocales', [tagsOf(locales)]),
  )
  defineHidden(intl, 'supportedValuesOf', (key: unknown) =>
    ask('', '', 'supportedValuesOf', [`${key}`]),
  )
  return Object.defineProperty(intl, Symbol.toStringTag, { value: 'Intl' })
}

function oneTag(tag: unknown): unknown {
  return Object(tag) === tag ? `${tag}` : (tag ?? null)
}

/** What the method would make of them. `list.map(formatter.format)` passes more than it takes. */
function argumentsFor(kind: IntlKind, name: string, args: unknown[]): unknown[] {
  const [first, second] = args
  if (!/^(?:format|select|of)/.test(name)) return []
  if (kind === 'ListFormat') return first === undefined ? [] : [[...(first as string[])]]
  if (kind === 'DurationFormat') return [optionsOf(first)]
  if (kind === 'DisplayNames') return [`${first}`]
  if (kind === 'RelativeTimeFormat') return [primitive(first), `${second}`]
  if (name.includes('Range')) return [primitive(first), primitive(second)]
  // The sandbox's clock may be a simulated one.
  return [kind === 'DateTimeFormat' && first === undefined ? Date.now() : primitive(first)]
}

function primitive(value: unknown): unknown {
  if (Object(value) !== value) return value
  const own = (value as object).valueOf()
  return Object(own) === own ? `${value}` : own
}

class Segments {
  readonly #settings: string
  readonly #input: string
  #all: Intl.SegmentData[] | undefined

  constructor(settings: string, input: string) {
    this.#settings = settings
    this.#input = input
  }

  containing(position: unknown): Intl.SegmentData | undefined {
    const at = Math.trunc(Number(position)) || 0
    this.#all ??= [...this]
    const found = this.#all.find(({ index, segment }) => at >= index && at < index + segment.length)
    return found && { ...found }
  }

  /** Each part of the text starts at a boundary. Its last boundaries depend on what follows it. */
  *[Symbol.iterator](): Generator<Intl.SegmentData> {
    const input = this.#input
    for (let start = 0, chars = 3 * segmentedChars; start < input.length; ) {
      const part = input.slice(start, start + chars)
      const sureChars = start + chars < input.length ? chars - segmentedChars : chars
      const offset = start
      for (const found of ask<Segment[]>('Segmenter', this.#settings, 'segment', [part])) {
        const { segment, index, ...rest } = found
        if (index + segment.length > sureChars) break
        start += segment.length
        yield { segment, index: offset + index, input, ...rest }
      }
      if (start === offset) chars *= 2
    }
  }
}
