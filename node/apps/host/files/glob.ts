// Runs on the filter's thread, since a glob can take as long as a regular expression.
import { Minimatch } from 'minimatch'

export interface Names {
  glob: string
  /** The folder's path with a closing slash, or nothing for the share's top. */
  prefix: string
  files: string[]
  /** Folders, and links, which may lead to either kind. */
  others: string[]
}

export interface Candidate {
  name: string
  matches: boolean
  /** As a folder, it could hold a match. */
  leadsOn: boolean
}

/** In order of name. */
export function candidatesAmong({ glob, prefix, files, others }: Names): Candidate[] {
  const pattern = new Minimatch(glob, { dot: true, nonegate: true, nocomment: true })
  const judge = (name: string, mayBeFolder: boolean): Candidate => ({
    name,
    matches: pattern.match(prefix + name),
    leadsOn: mayBeFolder && pattern.match(`${prefix}${name}`, true) && !isLast(prefix + name),
  })
  // A partial match also takes a whole one, below which a glob without ** has nothing to find.
  const isLast = (path: string): boolean =>
    !glob.includes('**') && pattern.set.every(parts => parts.length <= path.split('/').length)
  return [...files.map(name => judge(name, false)), ...others.map(name => judge(name, true))]
    .filter(({ matches, leadsOn }) => matches || leadsOn)
    .sort((one, other) => (one.name < other.name ? -1 : 1))
}
