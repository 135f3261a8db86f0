import type { Argument, Call } from './derivation.ts'
import { namingOf } from './judge.ts'

/**
 * A step that changes no example was kept because the request names it. If a later step has the
 * same name, that is the one that was meant.
 */
export function withoutIdleSteps(call: Call, namedLater = 0): Call {
  const named = namedLater | namingOf(call.tool)

  function tidied(argument: Argument): Argument {
    if (!('origin' in argument) || typeof argument.origin === 'number') return argument
    const { tool, args } = argument.origin
    const [given] = args
    const isIdle = given && 'value' in given && given.value === argument.value
    if (isIdle && (namingOf(tool) & ~named) === 0) return tidied(given)
    return { ...argument, origin: withoutIdleSteps(argument.origin, named) }
  }

  return { ...call, args: call.args.map(tidied) }
}
