import { LRUCache } from 'lru-cache'
import { dependenciesOf } from '../warehouse/dependencies.ts'
import { isPackageName, type Manifest, oneLine } from '../warehouse/manifest.ts'
import { registryLimits } from './limits.ts'

/** A range of some package, and the `name@version` that asks for it. */
export interface Need {
  range: string
  by: string
}

/**
 * A client does not say why it wants a package. But it has just read the manifests that name it,
 * so those tell who needs a package that turns out to be missing.
 */
export class Dependents {
  private readonly needs = new LRUCache<string, Need[]>({
    max: registryLimits.neededNames,
    ttl: registryLimits.neededMs,
  })

  /** Many clients read the same manifests, and once in a while is enough. */
  private readonly noted = new LRUCache<string, true>({
    max: registryLimits.neededNames,
    ttl: registryLimits.neededMs / 2,
  })

  note(by: string, manifest: Manifest): void {
    if (this.noted.has(by)) return
    this.noted.set(by, true)
    for (const { name, range } of dependenciesOf(manifest)) {
      if (!isPackageName(name)) continue
      const others = this.of(name).filter(need => need.by !== by)
      this.needs.set(
        name,
        [{ range: oneLine(range), by }, ...others].slice(0, registryLimits.dependentsPerName),
      )
    }
  }

  of(name: string): Need[] {
    return this.needs.get(name) ?? []
  }
}

/** A sentence with a space before it, or nothing. */
export function whoNeeds(needs: Need[]): string {
  if (needs.length === 0) return ''
  const labels = needs.map(({ by, range }) => `${by} (${range})`)
  return ` It is needed by ${labels.join(', ')}.`
}
