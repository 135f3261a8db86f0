import { unpackTrusted } from '../../../crypto/packing.ts'
import type { Frame as RawFrame } from '../../../node/testing/world/network.ts'

/** A frame with what it said when it was sent. */
export interface Frame extends RawFrame {
  content: any
  /** The port of a migration frame, the name of a call, `answer` or `error`. */
  kind: string
  label: string
}

export function decipher(frame: RawFrame): void {
  const content: any = unpackTrusted(frame.bytes)
  const kind = frame.channel === 'migrate' ? content.body.port : (content.name ?? content.kind)
  Object.assign(frame, { content, kind, label: labelOf(frame.channel, kind, content) })
}

function labelOf(channel: string, kind: string, { id, body }: any): string {
  const outcome = (body?.verdict ?? body?.refusal ?? body)?.kind
  const about = body?.to?.name ?? body?.name
  const number = channel === 'migrate' ? body.id : id % 10_000
  return [kind, number, about, outcome].filter(part => part !== undefined).join(' ')
}
