import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { copyFile, mkdtemp, readFile, rename, rm } from 'node:fs/promises'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import type { Context } from 'mocha'
import { hashOf } from '../crypto/hash.ts'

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
  return join(await installedOnce('stock', ['--omit=optional']), 'node_modules')
}

/** An npm cache that holds the stock's original tarballs, optional ones included. */
export async function stockNpmCache(): Promise<string> {
  return join(await installedOnce('tarballs', ['--cache', 'npm-cache']), 'npm-cache')
}

async function installedOnce(label: string, flags: string[]): Promise<string> {
  const stock = join(sharedFolder, 'stock')
  const lockHash = hashOf(await readFile(join(stock, 'package-lock.json')))
  const cache = join(tmpdir(), `are-${label}-${userInfo().username}-${lockHash.slice(0, 12)}`)
  if (!existsSync(cache)) await install(stock, cache, flags)
  return cache
}

/** The cache appears whole or not at all, also when two test runs install at once. */
async function install(stock: string, cache: string, flags: string[]): Promise<void> {
  const draft = await mkdtemp(`${cache}-`)
  try {
    for (const file of ['package.json', 'package-lock.json']) {
      await copyFile(join(stock, file), join(draft, file))
    }
    const args = ['ci', '--ignore-scripts', '--no-audit', '--no-fund', ...flags]
    await promisify(execFile)('npm', args, { cwd: draft, shell: process.platform === 'win32' })
    await rename(draft, cache).catch(error => {
      if (!existsSync(cache)) throw error
    })
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}
