import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import axe from 'axe-core'
import type { Context } from 'mocha'
import { type Browser, chromium, type Page } from 'playwright-core'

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

/** If a page takes this for markup, it sets `window.ran`. */
export const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'

/** Notes in `faults` what no page may ever do: fail, break its policy, or ask anyone but its peer. */
export async function watchedPage(browser: Browser, api: string, faults: string[]): Promise<Page> {
  const page = await (await browser.newContext()).newPage()
  page.setDefaultTimeout(60_000)
  page.on('pageerror', error => faults.push(error.message))
  page.on(
    'console',
    line => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
  )
  page.on('request', request => {
    if (![api, 'file:'].some(start => request.url().startsWith(start))) faults.push(request.url())
  })
  return page
}

/**
 * Checks what the page shows now by axe's rules for WCAG 2.2 AA and good practice: once wide and
 * light, and once dark on a phone, which it must also fit.
 */
export async function assertAccessible(page: Page): Promise<void> {
  await page.locator('.loading').first().waitFor({ state: 'detached' })
  // The page's policy would refuse a script tag.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source)
  const faultsBy = async (options: axe.RunOptions) => {
    const given = JSON.stringify({ ...options, resultTypes: ['violations'] })
    // A README's headings and links are its author's.
    const found = await page.evaluate<axe.Result[]>(
      `axe.run({ exclude: '.readme' }, ${given}).then(results => results.violations)`,
    )
    return found.flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html.slice(0, 200)}`))
  }
  const wide = page.viewportSize()!
  const faults = await faultsBy({ rules: { 'target-size': { enabled: true } } })
  await page.emulateMedia({ colorScheme: 'dark' })
  await page.setViewportSize({ width: 360, height: 700 })
  const byLook = ['color-contrast', 'link-in-text-block', 'scrollable-region-focusable']
  faults.push(...(await faultsBy({ runOnly: byLook })))
  const width = await page.evaluate('document.documentElement.scrollWidth')
  await page.emulateMedia({ colorScheme: 'light' })
  await page.setViewportSize(wide)
  assert.deepEqual(
    { faults, width },
    { faults: [], width: 360 },
    `${page.url()}\n${faults.join('\n')}`,
  )
}
