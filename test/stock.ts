import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { installedOnce } from './installed-once.ts'

/** A list of 180 real npm packages, and searches and mining requests with their answers. */
export const stockFolder = fileURLToPath(new URL('stock', import.meta.url))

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
  const read = (name: string) => readFileSync(join(stockFolder, name), 'utf8')
  return { 'package.json': read('package.json'), 'package-lock.json': read('package-lock.json') }
}
