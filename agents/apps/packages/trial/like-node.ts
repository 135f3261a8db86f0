// Where QuickJS lacks something or would give another value than Node, Node does the computing.
import { defineHidden } from '../../../formats/error-kinds.ts'
import { installIntl } from '../../../guest/locale-methods.ts'
import { ask, host } from './host.ts'
import { languageObjects } from './language-objects.ts'

/** Their last digit depends on the engine's C library. */
const inexact =
  'acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 log log10 log1p log2 pow sin sinh tan tanh'

export function computeLikeNode(): void {
  dropWhatNodeLacks()
  completeCallSites()
  for (const name of inexact.split(' ')) {
    defineHidden(Math, name, (x: number, y: number) => host.math(name, +x, +y))
  }
  defineHidden(Math, 'random', () => host.math('random', 0, 0))
  installIntl({
    intl: (...call) => ask('intl', ...call),
    collate: (...call) => ask('collate', ...call),
  })
  for (const method of ['toString', 'toTimeString']) {
    defineHidden(Date.prototype, method, function (this: Date) {
      return ask('dateText', method, `${this.getTime()}`)
    })
  }
  parseDatesLikeNode()
}

/** QuickJS may be ahead of this Node, where a package that needs the news would fail. */
function dropWhatNodeLacks(): void {
  for (const [index, object] of languageObjects().entries()) {
    const known = new Set(ask<string[]>('namesIn', index))
    for (const name of Object.getOwnPropertyNames(object)) {
      if (!known.has(name)) Reflect.deleteProperty(object, name)
    }
  }
}

/** Packages that warn of deprecations read V8's stack frames as they load. */
function completeCallSites(): void {
  Reflect.set(Error, 'prepareStackTrace', (_: Error, sites: object[]) => sites)
  const [site] = new Error().stack as unknown as object[]
  Reflect.set(Error, 'prepareStackTrace', undefined)
  const prototype = Object.getPrototypeOf(site)
  for (const name of 'isEval isToplevel isConstructor isAsync'.split(' ')) {
    defineHidden(prototype, name, () => false)
  }
  for (const name of 'getEvalOrigin getThis getTypeName getMethodName'.split(' ')) {
    defineHidden(prototype, name, () => undefined)
  }
}

/** V8 reads many more spellings of a date than the standard asks for. */
function parseDatesLikeNode(): void {
  const parse = (text: unknown): number => ask<number | null>('parseDate', `${text}`) ?? Number.NaN
  const lenient = new Proxy(Date, {
    construct(target, args, newTarget) {
      const [first] = args
      const isText = args.length === 1 && (typeof first === 'string' || Array.isArray(first))
      return Reflect.construct(target, isText ? [parse(first)] : args, newTarget)
    },
  })
  defineHidden(Date, 'parse', parse)
  defineHidden(Date.prototype, 'constructor', lenient)
  defineHidden(globalThis, 'Date', lenient)
}
