import { termsOf } from '../entry-terms.ts'
import { entriesOf } from '../exported.ts'
import { functionLimits } from '../limits.ts'
import type { Kept } from '../outline-files.ts'
import type { Files } from './files.ts'
import { readPackage } from './package-outline.ts'
import { Resolver } from './resolver.ts'
import { readTree } from './tree-outline.ts'

/** It blocks its thread, so only a worker calls it. */
export function readOutline(
  files: Files,
  { name, isTree }: { name: string; isTree: boolean },
): Kept {
  const resolver = new Resolver(files)
  const { outline, faults } = isTree ? readTree(resolver) : readPackage(name, resolver)
  const entries = entriesOf(outline)
  const [[file, fault] = []] = faults
  const others = faults.size > 1 ? ` and ${faults.size - 1} more` : ''
  let problem = file && `The functions of ${file}${others} are not indexed: ${fault}`
  if (entries.length > functionLimits.entries)
    problem = `Only its first ${functionLimits.entries} functions and comments are indexed.`
  return {
    outline,
    terms: { terms: entries.slice(0, functionLimits.entries).map(termsOf), problem },
  }
}
