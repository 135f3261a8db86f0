import { trialLimits } from '../limits.ts'

/** Parts of a name that mark a program, or the same code built for elsewhere. */
const notALibrary =
  /(?:^|[/.-])(?:browser|min|umd|esm?|[cm]js|json|src|dist|bin|cli|worker|types?)(?:$|[/.-])/

const showable = /^\.\/[\w@.-]+(?:\/[\w@.-]+)*$/

/** The modules beside the main one that a package.json's `exports` names, such as `sync`. */
export function subpathsIn(exports: unknown, hasMain: boolean): string[] {
  const subpaths = Object.keys(Object(exports))
    .filter(key => showable.test(key))
    .map(key => key.slice('./'.length))
    .filter(subpath => !notALibrary.test(subpath))
  // So many are the main module over again, with one function in each.
  return hasMain && subpaths.length > trialLimits.subpaths ? [] : subpaths
}
