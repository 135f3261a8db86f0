// The runtime of a trial sandbox. The host drives it through the global `__trial`.
import { literalOf } from '../../../formats/literal.ts'
import { instanceMethodsOf } from './data-view.ts'
import { installGlobals } from './globals.ts'
import { type Expression, probe, probed } from './probe.ts'
import { hold, load } from './require.ts'
import { survey } from './survey.ts'
import { dropTimers, fireNextTimer } from './timers.ts'

/** No literal is spelled like either. */
const noValue = '!'
const pending = '?'

const { apply } = Reflect
const { stringify } = JSON
let subject: object | undefined
let outcome = noValue

function spell(value: unknown, maxChars: number): string {
  try {
    return literalOf(value, { sorted: true, maxChars })
  } catch {
    return noValue
  }
}

function probeSubject(expression: Expression, operands: string[], maxChars: number): string {
  dropTimers()
  return probe(subject, expression, operands, maxChars)
}

const trial = {
  load,
  hold,
  ownField: (exports: object, name: string): unknown =>
    Object.hasOwn(Object(exports), name) ? Reflect.get(Object(exports), name) : undefined,
  fireNextTimer: (): string => (fireNextTimer() ? 'fired' : ''),

  adopt(namespace: object): void {
    subject = namespace
  },

  survey(): string {
    dropTimers()
    return stringify(survey(subject ?? {}))
  },

  /** Gives the result as a literal. The expected one stays outside, where no package can read it. */
  call(keys: string[], args: unknown[], maxChars: number): string {
    try {
      let holder: unknown
      let target: unknown = subject
      for (const key of keys) {
        holder = target
        target = (holder as Record<string, unknown>)[key]
      }
      const result = apply(target as () => unknown, keys.length > 1 ? holder : undefined, args)
      if (typeof result?.then !== 'function') outcome = spell(result, maxChars)
      else {
        outcome = pending
        Promise.resolve(result).then(
          value => {
            outcome = spell(value, maxChars)
          },
          () => {
            outcome = noValue
          },
        )
      }
    } catch {
      outcome = noValue
    }
    return outcome
  },

  outcome: (): string => outcome,

  probe: probeSubject,
  probed,

  /** For each function: how many parameters it names, and the methods of its instances. */
  outline(paths: string[][]): string {
    const outlines = paths.map(keys => {
      const target = keys.reduce((holder, key) => Reflect.get(holder, key), Object(subject))
      return { arity: Number(target.length) || 0, methods: instanceMethodsOf(target) }
    })
    return stringify(outlines)
  },
}

installGlobals()
Reflect.deleteProperty(globalThis, 'host')
Object.defineProperty(globalThis, '__trial', { value: Object.freeze(trial) })
