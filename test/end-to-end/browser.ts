import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Context } from 'mocha'
import { type Browser, chromium } from 'playwright-core'

const executablePath =
  process.env.CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap(folder => ['chromium', 'chromium-browser'].map(name => join(folder, name)))
    .find(existsSync)

/** Skips the suite where there is no browser. In CI that would hide tests, so it fails. */
export function needsBrowser(context: Context): void {
  if (executablePath) return
  const lack = 'there is no chromium on PATH, and CHROMIUM names none'
  if (process.env.CI) throw new Error(`These tests need a browser: ${lack}.`)
  console.warn(`    Skipped: ${lack}.`)
  context.skip()
}

export function openBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}
