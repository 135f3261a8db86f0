import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Context } from 'mocha'
import { installedOnce } from './installed-once.ts'

/** Public test data, kept beside the repository and not in it. */
export const sharedFolder = fileURLToPath(new URL('../../shared', import.meta.url))

/** Skips the test or suite where the folder is absent. In CI that would hide tests, so it fails. */
export function needsShared(context: Context): void {
  if (existsSync(sharedFolder)) return
  if (process.env.CI) throw new Error(`These tests need the shared test data in ${sharedFolder}.`)
  console.warn(`    Skipped: there is no shared test data in ${sharedFolder}.`)
  context.skip()
}

/** The `node_modules` of the stock, installed once per lockfile. Tests must not change it. */
export async function installedStock(): Promise<string> {
  return join(await installedOnce('stock', stockFiles(), ['ci', '--omit=optional']), 'node_modules')
}

/** An npm cache that holds the stock's original tarballs, optional ones included. */
export async function stockNpmCache(): Promise<string> {
  return join(
    await installedOnce('tarballs', stockFiles(), ['ci', '--cache', 'npm-cache']),
    'npm-cache',
  )
}

function stockFiles(): Record<string, string> {
  const read = (name: string) => readFileSync(join(sharedFolder, 'stock', name), 'utf8')
  return { 'package.json': read('package.json'), 'package-lock.json': read('package-lock.json') }
}
