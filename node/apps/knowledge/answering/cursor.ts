import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import type { AnswerBundle } from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { knowledgeLimits } from '../limits.ts'
import type { Answer } from './answers.ts'
import type { Stream, Workspace } from './workspace.ts'

export interface Asker {
  agent: string
  owner: string
}

export type Heading = Pick<AnswerBundle, 'variables' | 'kb' | 'pattern'>

/** An open query: it hands out its answers a bundle at a time. */
export class Cursor {
  readonly id = randomUUID()
  usedAt = performance.now()
  private answers: Iterator<Answer | undefined>
  /** Found already, to learn whether the bundle before it was the last. */
  private ahead: Answer | undefined
  private given = 0
  private latest: Promise<AnswerBundle> | undefined
  private isBusy = false
  private endReason: string | undefined

  constructor(
    readonly asker: Asker,
    private readonly heading: Heading,
    answers: Stream<Answer>,
    readonly workspace: Workspace,
    private bundleSize: number,
    private readonly afterSlice: () => void,
  ) {
    this.answers = answers[Symbol.iterator]()
  }

  /** The latest bundle may be asked for again, since the turn that read it may have failed. */
  bundle(number: number, size: number | undefined): Promise<AnswerBundle> {
    this.usedAt = performance.now()
    if (this.latest && number === this.given - 1) return this.latest
    if (number !== this.given || this.isBusy)
      throw new AreError('invalid', 'That handle has been used. Send the one in the latest bundle.')
    this.bundleSize = size ?? this.bundleSize
    this.given++
    this.isBusy = true
    this.latest = this.gather().finally(() => {
      this.isBusy = false
    })
    return this.latest
  }

  end(reason: string): AnswerBundle {
    this.endReason ??= reason
    this.release()
    return { answers: [], ...this.heading, continuation: 'end', reason }
  }

  private release(): void {
    this.answers = [].values()
    this.ahead = undefined
    this.workspace.bytes = 0
  }

  private async gather(): Promise<AnswerBundle> {
    const batch = new Batch(Math.min(this.bundleSize, knowledgeLimits.bundleAnswers))
    const deadline = performance.now() + knowledgeLimits.bundleMs
    for (;;) {
      this.workspace.beginSlice()
      const state = this.fill(batch, performance.now() + knowledgeLimits.sliceMs)
      this.afterSlice()
      const bundle = { answers: batch.answers, ...this.heading }
      if (this.endReason) return { ...bundle, continuation: 'end', reason: this.endReason }
      if (state === 'done') {
        this.release()
        return { ...bundle, continuation: 'none' }
      }
      if (state === 'full' || batch.isFull || performance.now() >= deadline)
        return { ...bundle, continuation: { handle: `${this.id}.${this.given}` } }
      await setImmediate()
    }
  }

  private fill(batch: Batch, until: number): 'done' | 'full' | 'paused' {
    do {
      if (this.ahead && batch.isFull) return 'full'
      if (this.ahead) batch.add(this.ahead)
      const { done, value } = this.answers.next()
      this.ahead = value
      if (done) return 'done'
    } while (performance.now() < until)
    return 'paused'
  }
}

class Batch {
  readonly answers: Answer[] = []
  private chars = 0

  constructor(private readonly size: number) {}

  get isFull(): boolean {
    return this.answers.length >= this.size || this.chars >= knowledgeLimits.bundleChars
  }

  add(answer: Answer): void {
    const text = JSON.stringify(answer)
    if (Buffer.byteLength(text) > knowledgeLimits.answerBytes) {
      const message = `One answer is over ${knowledgeLimits.answerBytes / MiB} MiB. Ask for fewer variables.`
      throw new AreError('conflict', message)
    }
    this.chars += text.length
    this.answers.push(answer)
  }
}
