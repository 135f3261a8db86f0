// What no frame may say. Above all, nothing leaves a peer before what it rests on is on disk.
import { isSettled, nothingSettled } from '../../../migration/settled.ts'
import { childIn } from '../../../node/kernel/mail/child-ends.ts'
import { idOf } from '../../../node/kernel/persistence/resident.ts'
import { keyOf } from '../../../node/platform/store/table.ts'
import type { Frame } from '../world/network.ts'
import type { History } from './history.ts'
import type { MailRules } from './mail.ts'

/** Says what the frame gives away too early, if anything. */
export function prematureIn(frame: Frame, history: History, mail: MailRules): string | undefined {
  const { body } = frame.content
  const { disk } = frame.from
  if (frame.kind === 'requestToSend' && (disk.record('counter/transfers') ?? 0) < body.id) {
    return 'an offer of an agent that is not frozen on disk'
  }
  if (frame.channel === 'migrate' && (body.verdict ?? body.refusal)) {
    const isRecorded = disk.record(`incoming/${keyOf(frame.to.key, body.id)}`)?.verdict
    const settled = disk.record(`settled/${frame.to.key}`) ?? nothingSettled
    if (!isRecorded && !isSettled(settled, body.id)) return 'a verdict that is not on disk'
  }
  if (frame.kind !== 'deliver') return undefined
  for (const { message, report } of body.letters) {
    const isFromTurn = message && message.performative !== 'failure' && !childIn(message.inReplyTo)
    if (isFromTurn && !mail.wasSent(message.content, body.to.name)) {
      return 'a message whose turn is not on disk'
    }
    if (report?.kind === 'event' && !history.of(idOf(body.sender)).emitted.includes(report.value)) {
      return 'an event whose turn is not on disk'
    }
  }
  return undefined
}

/** Nobody here forges or damages a frame, so a failed check means that a frozen agent changed. */
export function unjustRefusalIn({ channel, content }: Frame, history: History): string | undefined {
  const verdict = channel === 'migrate' ? (content.body.verdict ?? content.body.refusal) : undefined
  const isJust = verdict?.kind !== 'failed' || verdict.newer || /shutting down/.test(verdict.reason)
  // An old copy may lack an upgrade that its home knows of.
  const isOldCopy = history.forkedHome !== undefined && /before an upgrade/.test(verdict?.reason)
  return isJust || isOldCopy ? undefined : verdict.reason
}
