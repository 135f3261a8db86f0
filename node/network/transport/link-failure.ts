import { hasCode, messageOf } from '../../errors.ts'

/** Why one side turns the other away: its certificate, its protocol, its token or name, or a twin. */
export const refusalCauses = ['membership', 'version', 'invitation', 'twin'] as const

export type RefusalCause = (typeof refusalCauses)[number]

export type FailureCause =
  | RefusalCause
  /** The machine answers, and nothing listens on the port. */
  | 'closed'
  | 'silent'
  | 'no-route'
  /** Another libp2p peer answers at the address. */
  | 'stranger'
  | 'self'
  | 'broken'

/** Why an attempt to reach a peer gave no link. */
export class LinkFailure extends Error {
  override readonly name = 'LinkFailure'

  constructor(
    readonly reason: FailureCause,
    message: string,
    readonly address?: string,
  ) {
    super(message)
  }
}

/** Its message is in whole sentences, and means the same on either side. */
export class Refusal extends LinkFailure {
  constructor(
    override readonly reason: RefusalCause,
    message: string,
    /** Pages of news that bear it out. */
    readonly evidence: Uint8Array[] = [],
  ) {
    super(reason, message)
  }
}

export function dialFailure(error: unknown, address: string, timedOut: boolean): LinkFailure {
  const failure = (reason: FailureCause, what: string): LinkFailure =>
    new LinkFailure(reason, `${what} ${address}`, address)
  if (timedOut || hasCode(error, 'ETIMEDOUT')) return failure('silent', 'nothing answers at')
  if (hasCode(error, 'ECONNREFUSED')) return failure('closed', 'nothing listens at')
  if (hasCode(error, 'EHOSTUNREACH') || hasCode(error, 'ENETUNREACH')) {
    return failure('no-route', 'there is no route to')
  }
  // libp2p passes on only the text of Noise's error.
  if (messageOf(error).includes('does not match expected remote identity')) {
    return failure('stranger', 'another peer answers at')
  }
  if (messageOf(error).includes('dial self')) return failure('self', 'this peer itself is at')
  return failure('broken', 'the connection broke at')
}
