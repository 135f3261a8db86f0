import { minute } from '../../limits.ts'

export const recordLimits = {
  /** The oldest that has ended goes first. */
  history: 500,
  tasks: 500,
  /** Earlier solutions that are offered for one request. */
  suggestions: 3,
}

export const domainLimits = {
  /** Of the texts that a package's README quotes. */
  traitsPerPackage: 300,
  /** Those that a peer's knowledge covers, added ones first. The rest are found by words alone. */
  packages: 2000,
  /** What was derived from the warehouse leaves memory after this long without a question. */
  idleMs: 5 * minute,
  /** A keyword is a domain if so many packages share it. */
  packagesPerDomain: 2,
  /** What users have taught. More is refused. */
  terms: 1000,
  /** What tasks have shown. The oldest goes first. */
  lessons: 1000,
}
