// A held version as npm's registry would list it.
import { posix } from 'node:path'
import type { Listing } from '../warehouse/listing.ts'
import type { Manifest } from '../warehouse/manifest.ts'

/** Those of `npm publish` that read no file. Old clients left notes such as `_resolved`. */
const normalisingSteps = [
  ...['_attributes', 'bundledDependencies', 'bundleDependencies', 'bundleDependenciesDeleteFalse'],
  ...['scriptpath', 'funding', 'bin', 'fixDependencies', 'fixRepositoryField'],
]
const installScripts = ['preinstall', 'install', 'postinstall']

/** `listing` stands in for the steps that do read files. */
export async function asPublished(
  manifest: Manifest,
  listing: Listing | undefined,
): Promise<Manifest> {
  const { default: PackageJson } = await import('@npmcli/package-json')
  const published = structuredClone(manifest)
  if (listing?.binFiles)
    published.bin = Object.fromEntries(listing.binFiles.map(file => [posix.basename(file), file]))
  // It works in place, and a field of a shape that it trips over stays as it is.
  await new PackageJson()
    .fromContent(published)
    .normalize({ steps: normalisingSteps })
    .catch(() => {})
  const { install, preinstall } = Object(published.scripts)
  if (listing?.hasGypFile && !install && !preinstall && published.gypfile !== false) {
    published.scripts = { ...Object(published.scripts), install: 'node-gyp rebuild' }
    published.gypfile = true
  }
  return { ...published, _hasShrinkwrap: listing?.hasShrinkwrap, deprecated: listing?.deprecated }
}

/** npm's registry says so in the short form, which has no scripts. */
export function hasInstallScript(release: Manifest): true | undefined {
  const scripts = Object(release.scripts)
  return release.hasInstallScript === true || installScripts.some(it => scripts[it]) || undefined
}
