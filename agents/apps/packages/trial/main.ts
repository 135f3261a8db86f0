// The runtime of a trial sandbox. The host drives it through the global `__trial`.
import { attempt, caller, lastOutcome, type Wanted } from './calls.ts'
import { instanceMethodsOf } from './data-view.ts'
import { installGlobals } from './globals.ts'
import { type Expression, probe, probed } from './probe.ts'
import { hold, load } from './require.ts'
import { readExample } from './results.ts'
import { standIn, wasStandInUsed } from './stand-ins.ts'
import { survey } from './survey.ts'
import { dropTimers, fireNextTimer } from './timers.ts'

const { stringify } = JSON
let subject: object | undefined
/** To each export, in the order of the survey. */
let paths: string[][] = []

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
    const { found, complete } = survey(subject ?? {})
    paths = found.map(({ keys }) => keys)
    return stringify({ found, complete })
  },

  caller: (args: unknown[], orders: number[][], wanted: Wanted): unknown =>
    caller(subject ?? {}, paths, args, orders, wanted),
  attempt: (call: (namespace: unknown) => unknown, wanted: Wanted): string =>
    attempt(() => call(subject), wanted),
  outcome: lastOutcome,
  readExample,
  standIn,
  wasStandInUsed,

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
