// Builds `are-agents/acl`.
import { build } from 'esbuild'

export default function buildAcl() {
  return build({
    entryPoints: { acl: 'agents/apps/fipa/acl/index.ts' },
    outdir: 'dist',
    // The XML library goes in too: this one file is bundled with the agents that import it.
    bundle: true,
    metafile: true,
    format: 'esm',
    platform: 'neutral',
    mainFields: ['main'],
    target: 'es2023',
  })
}
