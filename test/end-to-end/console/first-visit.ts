import assert from 'node:assert/strict'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { assertAccessible } from '../browser.ts'
import type { Seat } from './seat.ts'

export function firstVisitScenes(seat: Seat): void {
  const { goTo, sees, lacks, press, link } = seat

  it('opens signed in, and leaves no secret in the address', async () => {
    const { a, page } = seat
    assert.equal(page.url(), `${a.ready.api}/console`)
    const { token } = JSON.parse(readFileSync(join(a.home, 'api.json'), 'utf8')).api
    const stored = await page.evaluate('JSON.stringify(localStorage)')
    assert.ok(!((await seat.newLink()) + stored).includes(token))
  })

  it('says what to do next, and keeps what the peer does not use under More', async () => {
    const menu = seat.page.getByRole('navigation', { name: 'Sections' })
    await sees('What to do next')
    assert.deepEqual(await menu.getByRole('link').allTextContents(), [
      'Overview',
      'Agents',
      'Members',
    ])
    await menu.getByText('More').click()
    await link('Work').click()
    await link('Processes').click()
    await seat.page.getByRole('heading', { name: 'Processes', exact: true }).waitFor()
    await link('Overview').click()
    await link('Launch an agent').click()
    await seat.button('Sign and launch').waitFor()
  })

  it('is accessible, and fits a phone, on every page that the menu leads to', async () => {
    const { page } = seat
    const addressesIn = (menu: string) =>
      page.locator(`${menu} a`).evaluateAll(links => links.map(one => one.getAttribute('href')!))
    const addresses = new Set(await addressesIn('.menu'))
    for (const address of addresses) {
      await goTo(address.slice(2))
      await page
        .locator(`[aria-current]:not([aria-current=false])[href="${address}"]`)
        .first()
        .waitFor()
      for (const other of await addressesIn('.tabs')) addresses.add(other)
      await assertAccessible(page)
    }
    assert.ok(addresses.size >= 9)
  })

  it('blames a link only if it is spent, and ends with Sign out or says that it has not', async () => {
    const { a } = seat
    const other = await seat.newBrowser()
    const shows = (text: string) => other.getByText(text).first().waitFor()
    const url = await seat.newLink()
    await other.route('**/console/session', route => route.abort())
    const headers = (await other.goto(url))!.headers()
    assert.match(headers['content-security-policy']!, /default-src 'none'.*script-src 'self';/)
    assert.equal(headers['referrer-policy'], 'no-referrer')
    await shows('The peer does not answer')
    await other.unrouteAll()
    await shows('this peer')
    const token = await other.evaluate('localStorage["are-session"]')
    const headersOfSession = { authorization: `Bearer ${token}` }
    const statusOfSession = async () =>
      (await fetch(`${a.ready.api}/v1/status`, { method: 'POST', headers: headersOfSession }))
        .status

    // `true` stands in for the desktop's browser, which would be given this file.
    a.env.BROWSER = 'true'
    await a.are('console')
    const file = join(a.home, 'console.html')
    assert.equal(statSync(file).mode & 0o077, 0)
    await other.goto(pathToFileURL(file).href, { waitUntil: 'commit' })
    await shows('this peer')

    await other.route('**/console/session', route => route.abort(), { times: 1 })
    await press('Sign out', other)
    await shows('You are still signed in')
    assert.equal(await statusOfSession(), 200)
    await press('Sign out', other)
    await shows('not signed in')
    assert.equal(await statusOfSession(), 401)

    await other.goto(url)
    await shows('That link has been used')
    await assertAccessible(other)
    await other.context().close()
  })

  it('words wrong input plainly, and keeps what was typed over a reload', async () => {
    const agent = await seat.launch('Echo', 'onMessage() {}')
    await goTo(`agents/${agent}`)
    await seat.field('Performative').fill('x'.repeat(65))
    await seat.field('Content').fill('"a long letter"')
    await press('Send')
    await sees('Performative must have at most 64 characters.', '.problem')
    await seat.page.reload()
    assert.equal(await seat.field('Content').inputValue(), '"a long letter"')
  })

  it('names its own controls where the peer names commands', async () => {
    await goTo('agents?launch=open')
    await seat.field('Lasting name').fill('Echo')
    await press('Sign and launch')
    await sees('Choose another name, or end it with “Kill”.', '.problem')
    await lacks('are kill')
    await link('“Kill”').click()
    await seat.button('Kill').waitFor()
  })
}
