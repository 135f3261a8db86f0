import { agentClass, agentExports, type BundleExports, isJourney, stemOf } from './agent-class.ts'

/** What a host wants to know of a bundle before it signs a launch. */
export interface Survey {
  className: string
  /** `version` is absent unless it is a whole number. `upgrade` is that function's source. */
  classes: {
    exportName: string
    version?: number | undefined
    upgrade?: string | undefined
    isJourney?: true
  }[]
}

export function survey(bundleExports: BundleExports, mainExport: string): Survey {
  const main = bundleExports[mainExport]
  if (isJourney(main))
    return {
      className: stemOf(main, 'Journey'),
      classes: [{ exportName: mainExport, version: 0, isJourney: true }],
    }
  const className = stemOf(agentClass(bundleExports, mainExport))
  const classes = agentExports(bundleExports).map(exportName => {
    const { version = 0, upgrade } = bundleExports[exportName] as Record<string, unknown>
    return {
      exportName,
      version: Number.isSafeInteger(version) && Number(version) >= 0 ? Number(version) : undefined,
      upgrade: typeof upgrade === 'function' ? String(upgrade) : undefined,
    }
  })
  return { className, classes }
}
