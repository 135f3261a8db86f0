// A process, not a thread: it runs one native step. See engine.ts.
import '../../../platform/polyfill.ts'
import { compileFunction } from 'node:vm'
import pLimit from 'p-limit'
import { errorOf } from '../../../../agents/formats/error-record.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import { type ModuleFactory, nativeStep } from '../../../../agents/native-entry.ts'
import { serviceErrorOf } from '../../../errors.ts'
import { turnLimits } from '../../../limits.ts'
import { directReads } from './direct-reads.ts'
import type { FromStep, Start, ToStep } from './messages.ts'

const send: (message: FromStep) => void = process.send?.bind(process) ?? (() => {})
// Libraries that see it take the process for a worker of their own.
process.send = undefined
// Bundles decode imported bytes with it, and Node 20 lacks it.
if (!('fromBase64' in Uint8Array))
  Object.assign(Uint8Array, {
    fromBase64: (text: string) => new Uint8Array(Buffer.from(text, 'base64')),
  })
const waiting = new Map<number, (reply: Exclude<ToStep, { start: Start }>) => void>()
let lastId = 0
const unsent = { lines: [] as string[], dropped: 0 }

process.on('message', (message: ToStep) => {
  if ('start' in message) run(message.start)
  else waiting.get(('answer' in message ? message.answer : message.permit).id)?.(message)
})
process.on('disconnect', () => process.exit())

function run(start: Start): void {
  const read = directReads(start, warning => send({ warning }))
  const inTurn = pLimit(turnLimits.serviceCallsAtOnce)
  const step = nativeStep(start.input, {
    log,
    callService: (...call) =>
      inTurn(async () => {
        const reply = await ask(...call)
        if ('answer' in reply) {
          if (reply.answer.ok) return reply.answer.text
          throw errorOf(JSON.parse(reply.answer.text))
        }
        const value = await read(reply.permit).catch(error => {
          throw errorOf(serviceErrorOf(error))
        })
        return { value }
      }),
  })
  const end = (): void => {
    process.channel?.ref()
    flush()
    const { user, system } = process.cpuUsage()
    send({ outcome: step.end(), cpuMs: (user + system) / 1000 })
  }
  const fail = (reason: unknown): void => {
    step.fail(reason)
    end()
  }
  // With no call open the channel does not count, so Node tells when nothing is left to run.
  process.channel?.unref()
  process.once('beforeExit', end).on('uncaughtException', fail).on('unhandledRejection', fail)
  // The sandbox's wrapper takes a line, and frames are mapped with that in mind.
  const place = { filename: 'bundle.js', lineOffset: 1 }
  const source = start.source.replace(/^#!/, '//')
  step
    .run(() => compileFunction(source, ['module', 'exports', 'require'], place) as ModuleFactory)
    // A rejection that nothing handles is told of only after the microtasks.
    .then(() => setImmediate(end), fail)
}

function ask(
  service: string,
  method: string,
  args: Encoded,
): Promise<Exclude<ToStep, { start: Start }>> {
  const id = ++lastId
  process.channel?.ref()
  send({ call: { id, service, method, args } })
  return new Promise(resolve => {
    waiting.set(id, reply => {
      waiting.delete(id)
      if (waiting.size === 0) process.channel?.unref()
      resolve(reply)
    })
  })
}

function log(line: string): void {
  if (unsent.lines.length === 0) setImmediate(flush)
  if (unsent.lines.length >= turnLimits.logLines - 1) unsent.dropped++
  else unsent.lines.push(line.slice(0, turnLimits.logLineChars))
}

function flush(): void {
  const lines = unsent.lines.splice(0)
  if (unsent.dropped > 0)
    lines.push(`… ${unsent.dropped} more lines came too fast, and were dropped.`)
  unsent.dropped = 0
  if (lines.length > 0) send({ lines })
}
