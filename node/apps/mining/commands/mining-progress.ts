import type { MiningQuestion } from '../../../../agents/apps/mining/formats/mining.ts'
import { progressLine } from '../../../doors/cli/progress.ts'
import { lineAfter } from '../../../doors/cli/prompt.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note, noteColours, safe } from '../../../doors/cli/terminal.ts'
import { AreError } from '../../../errors.ts'
import { missingText } from '../doubt-texts.ts'
import type { MiningProgress } from '../operations/mining-views.ts'
import { warn } from './mining-view.ts'

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true
}

export interface Follower {
  onProgress(news: MiningProgress): void
  /** Takes back a question that is still open. */
  stop(): void
}

/** Shows how a request goes, and puts its questions to the user if there is a terminal. */
export function followMining(session: Session, isTraced = false): Follower {
  const showStatus = progressLine()
  let asking = new AbortController()

  function stop(): void {
    asking.abort()
    asking = new AbortController()
  }

  function onProgress(news: MiningProgress): void {
    if (news.kind === 'opened') {
      session.subject = { id: news.id }
      note(noteColours.dim(`Request ${news.id}, at ${news.server}`))
    } else if (news.kind === 'suggestion') {
      const { from, text, expression } = news.suggestion
      const source = typeof from === 'number' ? `Your request ${from}` : `Shared by ${from}`
      note(safe(`${source}, "${text}": ${expression}`))
    } else if (news.kind === 'state') {
      if (isTraced) note(`<!-- UITM: ${news.state} -->`)
      if (news.state === 'DELAY') note(safe(`${news.reason} Asking once more in a moment.`))
    } else if (news.kind === 'missing') {
      warn(`${missingText(news)} \`are cancel ${news.id}\` ends it.`)
    } else if (news.kind === 'message') {
      note(safe(news.xml.trimEnd()))
    } else if (news.kind === 'question') {
      stop()
      const { id, question } = news
      // A peer that has gone ends the command with an error of its own.
      if (question && canAsk()) ask(session, id, question, asking.signal).catch(() => {})
    } else if (news.kind === 'step') note(safe(news.text))
    else showStatus(news.text)
  }

  return { onProgress, stop }
}

async function ask(
  { client }: Session,
  id: number,
  question: MiningQuestion,
  signal: AbortSignal,
): Promise<void> {
  const choices = question.kind === 'which' ? question.results : []
  const letterOf = (at: number): string => String.fromCharCode(97 + at)
  if (question.kind === 'which') {
    note(safe(`\nSeveral programs fit. What should ${question.args} give?`))
    for (const [at, result] of choices.entries()) note(safe(`  ${letterOf(at)}) ${result}`))
  } else note(safe(`\nNo function was found for "${question.missing}".`))
  const prompt =
    question.kind === 'which'
      ? 'A letter, another value, or Enter for any: '
      : "Other words for it, a package's name, or Enter to give up: "

  for (;;) {
    const typed = (await lineAfter(prompt, signal)).trim()
    const answer = choices.find((_, at) => letterOf(at) === typed.toLowerCase()) ?? typed
    try {
      await client.call('mine-answer', { id, answer })
      return
    } catch (error) {
      if (!(error instanceof AreError && error.code === 'invalid')) throw error
      note(safe(error.message))
    }
  }
}
