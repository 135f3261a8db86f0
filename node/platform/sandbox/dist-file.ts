import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const packageRoot = dirname(createRequire(import.meta.url).resolve('are-agents/package.json'))

/** The path of a built file, whether this code runs from the sources or from `dist/`. */
export function distFile(relativePath: string): string {
  return join(packageRoot, 'dist', relativePath)
}
