import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { z } from 'zod'
import type { StepOutcome } from '../../../../agents/formats/journey.ts'
import { turnErrorSchema } from '../../../kernel/mail/reports.ts'
import type { NativeStep } from '../../../kernel/steps/execution.ts'
import { KiB, MiB, minute, turnLimits } from '../../../limits.ts'
import type { Log } from '../../../platform/log.ts'
import { bundleFrames } from '../../../platform/sandbox/author-stack.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import type { Call } from '../../../platform/sandbox/sandbox.ts'
import { inheritedVariables } from '../abilities/command.ts'
import type { Watchdog } from '../abilities/watchdog.ts'
import { endCommand, jobVariable } from '../job-programs.ts'
import { nativeLimits } from '../limits.ts'
import type { FromStep, Start, ToStep } from './messages.ts'

const messageSchema: z.ZodType<FromStep> = z.union([
  z.object({
    call: z.object({ id: z.int(), service: z.string(), method: z.string(), args: z.string() }),
  }),
  z.object({ lines: z.array(z.string().max(turnLimits.logLineChars)) }),
  z.object({ warning: z.string() }),
  z.object({
    outcome: z.union([
      z.object({ ok: z.literal(true), value: z.string() }),
      z.object({ ok: z.literal(false), error: turnErrorSchema }),
    ]),
    cpuMs: z.number().nonnegative(),
  }),
])

const { residentBytes, runMs, lookEveryMs } = nativeLimits
const outOfMemory = `ran out of memory: the limit residentBytes is ${residentBytes / MiB} MiB. Work on less data at a time`

/** The process of one native step. It starts at once, and waits for `run`. */
export class StepProcess {
  private readonly mark = randomUUID()
  private readonly child: ChildProcess
  private readonly outcome = Promise.withResolvers<StepOutcome>()
  private readonly startedAt = performance.now()
  private readonly looking: NodeJS.Timeout
  private cpuMs: number | undefined
  private lastWords = ''
  private isOver = false

  constructor(
    private readonly parts: { watchdog: Watchdog; log: Log },
    private readonly step: NativeStep,
    private readonly replyTo: (call: Call) => Promise<ToStep>,
  ) {
    const { mark } = this
    const flags = [`--max-old-space-size=${residentBytes / MiB}`]
    this.child = spawn(process.execPath, [...flags, distFile('native-worker.js')], {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // JSON would make null of an argument that was left out.
      serialization: 'advanced',
      env: { ...inheritedVariables(), [jobVariable]: mark },
      cwd: homedir(),
      detached: process.platform !== 'win32',
    })
    parts.watchdog.tell({ mark, group: this.child.pid })
    this.child.stderr?.on('data', chunk => {
      this.lastWords = (this.lastWords + chunk).slice(-16 * KiB)
    })
    this.child
      .on('message', message => this.hear(message))
      .on('error', error => this.fail('Error', `lost its process: ${error.message}`))
      .on('close', (code, signal) => {
        if (this.lastWords.includes('out of memory')) this.fail('LimitError', outOfMemory)
        else this.fail('Error', `ended with its process (${signal ?? `status ${code}`})`)
      })
      // What it has left running would hold its output open.
      .on('exit', () => this.endPrograms())
    this.looking = setInterval(() => void this.look(), lookEveryMs)
  }

  /** Throws the signal's reason if that aborts. */
  run(start: Start, signal: AbortSignal): Promise<StepOutcome> {
    signal.throwIfAborted()
    signal.addEventListener('abort', () => this.outcome.reject(signal.reason))
    this.send({ start })
    return this.outcome.promise
  }

  end(): void {
    this.isOver = true
    clearInterval(this.looking)
    this.child.kill('SIGKILL')
    if (this.child.pid === undefined) this.endPrograms()
    // One that was cut off has told nothing, and pays for all of its time.
    this.step.onTime(this.cpuMs ?? performance.now() - this.startedAt)
  }

  private endPrograms(): void {
    const { mark, child, parts } = this
    void endCommand(mark, child.pid, this.startedAt).then(() =>
      parts.watchdog.tell({ mark, hasEnded: true }),
    )
  }

  private hear(given: unknown): void {
    if (this.isOver) return
    const { data: message } = messageSchema.safeParse(given)
    if (!message) this.fail('Error', 'sent the peer something that it cannot read')
    else if ('call' in message) void this.replyTo(message.call).then(reply => this.send(reply))
    else if ('lines' in message) this.step.log(message.lines)
    else if ('warning' in message)
      this.parts.log.warn({ why: message.warning }, 'A native step could not read a shared file')
    else {
      this.cpuMs ??= message.cpuMs
      this.finish(message.outcome)
    }
  }

  private finish(outcome: StepOutcome): void {
    if (!outcome.ok) {
      const { name, message, stack } = outcome.error
      const error = {
        ...outcome.error,
        name: name.slice(0, turnLimits.fieldChars),
        message: message.slice(0, turnLimits.logLineChars),
        stack: bundleFrames(stack.replace(/^at async /gm, 'at ')),
      }
      this.outcome.resolve({ ok: false, error })
    } else if (Buffer.byteLength(outcome.value) <= turnLimits.valueBytes)
      this.outcome.resolve(outcome)
    else {
      const limit = `the limit valueBytes is ${turnLimits.valueBytes / MiB} MiB`
      this.fail('LimitError', `returned too much: ${limit}. Leave large data in a share`)
    }
  }

  private async look(): Promise<void> {
    if (performance.now() - this.startedAt > runMs)
      this.fail('LimitError', `took too long: the limit runMs is ${runMs / minute} minutes`)
    // V8's own limit leaves out buffers.
    const status = await readFile(`/proc/${this.child.pid}/status`, 'latin1').catch(() => '')
    if (Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) * KiB > residentBytes)
      this.fail('LimitError', outOfMemory)
  }

  private fail(name: string, what: string): void {
    const message = `The native step ${this.step.input.exportName} ${what}.`
    this.outcome.resolve({ ok: false, error: { name, message, stack: '' } })
  }

  private send(message: ToStep): void {
    // If it has gone, its end tells why.
    if (this.child.connected) this.child.send(message, () => {})
  }
}
