import type { Component, Program } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'

export interface PackageOrder {
  /** It may come from another peer: it is checked, and run on the examples, before it is written. */
  program: Program
  /** The request, for the README. */
  text: string
  examples: Example[]
  /** The absolute path of a new or empty folder, whose name the package takes. */
  out: string
}

export interface Installed {
  name: string
  version: string
  license: string
}

export interface WrittenPackage {
  name: string
  steps: Component[]
  /** The text of `index.js`. */
  source: string
  /** All that lies in `node_modules`. */
  dependencies: Installed[]
  /** Dependencies of those that could not be had, and that the examples did not need. */
  warnings: string[]
}

export interface PackageWriter {
  /** Throws what `write` would throw about the folder, so that no search is wasted. */
  checkFolder(out: string): Promise<void>
  /** Fetches what this peer lacks. Throws an `AreError`, and then leaves nothing behind. */
  write(order: PackageOrder, signal: AbortSignal): Promise<WrittenPackage>
}
