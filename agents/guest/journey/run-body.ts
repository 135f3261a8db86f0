import { decodeInSandbox, encode, UnencodableError } from '../../formats/state-codec.ts'
import type { Effect } from '../../formats/turn.ts'
import { journeyOf } from '../agent-class.ts'
import type { Body } from './body.ts'
import { thrownAt } from './mail.ts'
import { explained } from './misuse.ts'
import { NewStart, tripOf } from './trip.ts'

/** Calls the journey's function, and leaves how it ended in `body.ending`. */
export async function runBody(body: Body, exportName: string, args: string): Promise<void> {
  // From here its stack is the same in a replay.
  await undefined
  let ending: Effect
  try {
    body.exports = body.host.instantiate()
    const result = await journeyOf(body.exports, exportName)(tripOf(body), decodeInSandbox(args))
    if (result === undefined && body.againAt)
      throw thrownAt(
        body.againAt,
        'trip.again does nothing by itself. Write `return trip.again(args)`.',
        {},
      )
    ending = result instanceof NewStart ? { kind: 'again', args: result.args } : finishWith(result)
  } catch (error) {
    ending = { kind: 'fail', error: explained(error, 'host') }
  }
  body.ending ??= ending
}

function finishWith(result: unknown): Effect {
  try {
    return { kind: 'finish', result: encode(result, 'result') }
  } catch (error) {
    if (!(error instanceof UnencodableError)) throw error
    throw new TypeError(
      `What the journey returned cannot travel: ${error.message}. Return only data.`,
    )
  }
}
