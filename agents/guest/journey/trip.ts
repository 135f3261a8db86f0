// What a body is handed. The checks run at the call, so that an error points to the author's line.

import type { Draft, Message } from '../../formats/message.ts'
import { homeOf } from '../../formats/names.ts'
import type { Encoded, TurnEvent } from '../../formats/turn.ts'
import type { Again, Trip } from '../../sdk/journey.ts'
import { suppliedSteps } from '../../sdk/supplied-abilities.ts'
import * as check from '../arguments.ts'
import { logLine } from '../inspect.ts'
import { replyTo } from '../replies.ts'
import type { Body } from './body.ts'
import { NativePromise } from './context.ts'
import { ask, questionKey, receive, thrownAt } from './mail.ts'
import { suppliedPrefix, tripPrototype } from './misuse.ts'
import { at, each, map, type StepCall, supplied } from './steps.ts'

export class NewStart implements Again {
  readonly [Symbol.toStringTag] = 'Again'

  constructor(readonly args: Encoded) {}
}

const optionNames = ['timeoutMs', 'retries', 'backoffMs', 'native']
const stepsPerPeer = 2
const firstBackoffMs = 250

export function tripOf(body: Body): Trip {
  const names = new Map<unknown, string>()

  function exportNameOf(call: string, step: unknown): string {
    if (typeof step !== 'function')
      throw check.misuse(call, 'an exported function as its step', step)
    if (!names.has(step))
      for (const name of Object.keys(body.exports)) names.set(body.exports[name], name)
    const name = names.get(step)
    if (name !== undefined && name !== 'default') return name
    const given = step.name && step.name !== 'default' ? step.name : undefined
    throw new TypeError(
      `${call} was given ${given ? `the function ${given}` : 'a closure'}, which the journey's file does not export by name. ` +
        `A step runs elsewhere, without the body's variables: write \`export async function ${given ?? 'myStep'}(host, input)\` at the top level, and pass what it needs as its input.`,
    )
  }

  function callOf(call: string, exportName: string, given: unknown, more: string[] = []): StepCall {
    const origin = new Error()
    if (given === undefined)
      return {
        exportName,
        origin,
        timeoutMs: undefined,
        retries: 0,
        backoffMs: firstBackoffMs,
        native: false,
      }
    const known = [...optionNames, ...more]
    const options = check.optionsOf(call, given, `{ ${known.join(', ')} }`)
    const unknown = Object.keys(options).find(name => !known.includes(name))
    if (unknown)
      throw new TypeError(`${call} has no option "${unknown}". It has: ${known.join(', ')}.`)
    const { retries = 0, backoffMs = firstBackoffMs, native = false } = options
    return {
      exportName,
      origin,
      timeoutMs: check.deadline(call, options).timeoutMs,
      retries: check.count(call, 'retries', retries, 0),
      backoffMs: check.duration(call, 'backoffMs', backoffMs),
      native: Boolean(native),
    }
  }

  function peerNames(call: string, given: unknown): string[] {
    if (!Array.isArray(given))
      throw check.misuse(call, 'a list of peers, such as trip.peers()', given)
    return given.map(peer => check.peerName(call, peer))
  }

  function mail(call: string, to: string | readonly string[], draft: Draft): void {
    const letter = { to: check.receivers(call, to), draft: check.encodedDraft(call, draft) }
    if (letter.to.length === 0) return
    body.did(
      `send to ${letter.to[0]}`,
      `${letter.to} ${letter.draft.performative} ${letter.draft.content}`,
    )
    for (const to of letter.to) body.unanswered.delete(questionKey(to, letter.draft.inReplyTo))
    body.tape.effects.push({ kind: 'send', ...letter })
  }

  const trip = {
    name: body.name,
    home: homeOf(body.name),

    get here(): string {
      return body.tape.record.here
    },

    peers(options?: unknown): string[] {
      const { all, guests } = check.optionsOf('trip.peers', options, '{ all, guests }')
      return body
        .knownPeers()
        .filter(({ reachable, guest }) => (reachable || all) && (!guest || guests))
        .map(({ name }) => name)
    },

    at(peer: unknown, step: unknown, input: unknown, options: unknown): Promise<unknown> {
      const where = check.peerName('trip.at', peer)
      const call = callOf('trip.at', exportNameOf('trip.at', step), options)
      return at(body, call, where, check.encodedArgument('trip.at', 'input', input))
    },

    each(given: unknown, step: unknown, input: unknown, options: unknown): Promise<unknown> {
      const peers = peerNames('trip.each', given)
      const call = callOf('trip.each', exportNameOf('trip.each', step), options, ['concurrency'])
      const { concurrency = Infinity } = Object(options)
      const lanes = check.count('trip.each', 'concurrency', concurrency, 1)
      return each(body, call, peers, check.encodedArgument('trip.each', 'input', input), lanes)
    },

    map(step: unknown, inputs: unknown, options: unknown): Promise<unknown> {
      const call = callOf('trip.map', exportNameOf('trip.map', step), options, [
        'at',
        'concurrency',
      ])
      if (typeof inputs !== 'object' || !(Symbol.iterator in Object(inputs)))
        throw check.misuse('trip.map', 'a list of inputs', inputs)
      const { at: given = trip.peers() } = Object(options)
      const peers = [...new Set(peerNames('trip.map', given))]
      if (peers.length === 0) throw check.misuse('trip.map', 'at least one peer in `at`', given)
      const known = body.knownPeers().map(({ name }) => name.toLowerCase())
      const stranger = peers.find(peer => !known.includes(peer.toLowerCase()))
      if (stranger) throw check.misuse('trip.map', 'members of this network in `at`', stranger)
      const { concurrency = stepsPerPeer * peers.length } = Object(options)
      const encoded = Array.from(inputs as Iterable<unknown>, (input, index) =>
        check.encodedArgument('trip.map', `inputs[${index}]`, input),
      )
      return map(body, call, peers, encoded, check.count('trip.map', 'concurrency', concurrency, 1))
    },

    go(given: unknown, options: unknown): Promise<void> {
      const peer = check.peerName('trip.go', given)
      const deadline = check.deadline('trip.go', options)
      if (body.going) throw new Error('trip.go was called during another. Await the first.')
      const origin = new Error()
      const what = `go to ${peer}`
      body.did(what, undefined, origin)
      return new NativePromise((resolve, reject) => {
        const hear = (event: TurnEvent): void => {
          if (event.kind !== 'moveFailed') resolve()
          else {
            const message = `${body.name} could not move to ${peer}: ${event.reason}`
            reject(thrownAt(origin, message, { code: 'unreachable' }))
          }
        }
        body.going = body.wait({ what, origin, hear })
        body.tape.effects.push({ kind: 'go', peer, method: body.going, ...deadline })
      })
    },

    sleep: (ms: unknown): Promise<void> =>
      body.pause(check.duration('trip.sleep', 'a time', ms), new Error()),

    ask: (to: unknown, content: unknown, options: unknown): Promise<Message> =>
      ask(
        body,
        check.fullName('trip.ask', to),
        check.encodedArgument('trip.ask', 'content', content),
        check.deadline('trip.ask', options).timeoutMs,
      ),

    receive: (options: unknown): Promise<Message> =>
      receive(body, check.deadline('trip.receive', options).timeoutMs),

    send: (to: string | readonly string[], draft: Draft): void => mail('trip.send', to, draft),

    reply(message: Message, draft: Draft): void {
      const answer = replyTo('trip.reply', message, draft)
      if (answer) mail('trip.reply', answer.to, answer.draft)
    },

    emit(given: unknown): void {
      const value = check.encodedArgument('trip.emit', 'value', given)
      // Its value decides nothing, so new code may word it anew.
      body.did('emit')
      body.tape.effects.push({ kind: 'emit', value })
    },

    log: (...values: unknown[]): void => body.log(logLine(values)),

    again(args: unknown): Again {
      body.againAt = new Error()
      return new NewStart(check.encodedArgument('trip.again', 'args', args))
    },
  }
  for (const name of suppliedSteps.keys()) {
    Reflect.set(trip, name, (...args: unknown[]) => {
      const call = callOf(`trip.${name}`, suppliedPrefix + name, undefined)
      return supplied(body, call, check.encodedArgument(`trip.${name}`, 'arguments', args))
    })
  }
  return Object.setPrototypeOf(trip, tripPrototype)
}
