import type { exports as exported, imports as imported, Options, Package } from 'resolve.exports'

/** The targets of an entry in a package's `exports` or `imports`. */
export function targetsIn(
  map: typeof exported | typeof imported,
  manifest: object,
  entry: string,
  options: Options,
): string[] {
  try {
    return map(manifest as Package, entry, options) ?? []
  } catch {
    // The library throws where the map has no such entry.
    return []
  }
}
