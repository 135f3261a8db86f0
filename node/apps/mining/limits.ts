import { KiB, MiB, minute } from '../../limits.ts'

export const recordLimits = {
  /** The oldest that has ended goes first. */
  history: 500,
  tasks: 500,
  /** Earlier solutions that are offered for one request. */
  suggestions: 3,
}

export const domainLimits = {
  /** What is read of one package, to find its functions. */
  sourceBytes: 16 * MiB,
  fileBytes: 2 * MiB,
  unbrokenChars: 64 * KiB,
  commentChars: 4000,
  summaryChars: 160,
  functionsPerPackage: 600,
  /** Of the texts that its README quotes. */
  traitsPerPackage: 300,
  packages: 2000,
  functions: 30_000,
  /** The index of functions leaves memory after this long without a question. */
  idleMs: 5 * minute,
  /** A keyword is a domain if so many packages share it. */
  packagesPerDomain: 2,
  /** What users have taught. More is refused. */
  terms: 1000,
  /** What tasks have shown. The oldest goes first. */
  lessons: 1000,
}
