import { Rejection } from '../../../../crypto/rejection.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type { AppHost } from '../../app-host.ts'

/** Returns undefined for what fails the check, and notes in the audit who showed it. */
export function audited<T>(host: AppHost, peer: string, check: () => T): T | undefined {
  try {
    return check()
  } catch (error) {
    if (!(error instanceof Rejection || error instanceof AreError)) throw error
    host.audit.record({ kind: 'tampering', peer, reason: `Ignored a package. ${messageOf(error)}` })
    return undefined
  }
}
