import { MiB, minute, second } from '../../../limits.ts'

export const catalogueLimits = {
  /** Members compare the catalogue in this many parts, and send only facts that the other lacks. */
  buckets: 64,
  bucketsAtOnce: 8,
  pageBytes: MiB,
  /** A further dist-tag is refused. */
  tagsPerName: 100,
  /** A longer one is refused. */
  deprecationChars: 1024,

  /** The machines that keep a team tarball, and the members that lock a version for its publisher. */
  copies: 3,
  arbiters: 3,
  /** An arbiter that is silent this long is passed over. */
  arbiterMs: 5 * second,
  /** A publisher waits this long for another to finish the same version. It is then refused. */
  lockWaitMs: minute,
  lockRetryMs: 100,
  /** A lock also ends with its owner's connection. */
  lockMs: 15 * minute,
  /**
   * How long a member may take to fetch one tarball, and then this long for each MiB. The next
   * member is then asked, and a notice names a shortage.
   */
  copyMs: 15 * second,
  copyMsPerMiB: 2 * second,
  /** A holder that has been out of reach this long is lost, and its copies are made again. */
  lostAfterMs: 20 * second,
  repairMs: 2 * second,
  /** After a member has refused or failed a copy. */
  repairAgainMs: minute,
  /** A finding of `are doctor` names this many packages, and counts the rest. */
  namesPerFinding: 20,
} as const
