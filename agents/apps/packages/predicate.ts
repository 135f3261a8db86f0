import { RootAgent } from 'are-agents/agent'

/** Hands in the verdict on one manifest, and gets the next as JSON. */
interface Manifests {
  next(verdict?: boolean | string): Promise<string | undefined>
}

/**
 * Runs a searcher's predicate. It gets a sandbox of its own, since in the `CRAgent`'s a predicate
 * could change the globals that its owner's other searches rely on.
 */
export class Predicate extends RootAgent {
  async start(body: string): Promise<void> {
    const predicate = new Function('pkg', body)
    const manifests = this.use('manifests' as never) as Manifests
    for (let text = await manifests.next(); text !== undefined; ) {
      // Frozen, so that `pkg.license = 'MIT'` is an error and not a match for everything.
      const pkg = Object.freeze(JSON.parse(text))
      let verdict: boolean | string
      try {
        const value = predicate(pkg)
        verdict = Boolean(await (typeof value === 'function' ? value(pkg) : value))
      } catch (error) {
        verdict = String(error)
      }
      text = await manifests.next(verdict)
    }
  }
}
