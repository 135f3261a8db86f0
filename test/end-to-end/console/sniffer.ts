import assert from 'node:assert/strict'
import { assertAccessible } from '../browser.ts'
import { puppetFile } from '../scene.ts'
import type { Seat } from './seat.ts'

export function snifferScenes(seat: Seat): void {
  const { goTo, sees, lacks, press, field, link } = seat
  let agent: string

  it('shows the ports of a move, and its filters only hide', async () => {
    const { a, page } = seat
    await goTo('sniffer?agent=nobody')
    await page.reload()
    await sees('Recording at a, b, c')
    agent = await a.launch(puppetFile, { name: 'Keeper' })
    await a.ask(agent, { go: 'b', note: 'x'.repeat(2000) })
    await sees(/The filter hides \d+ recorded lines/)
    await lacks('Nothing yet')
    await field('Agent, or').fill('keeper@')
    for (const port of ['requestToSend', 'beginTransfer', 'transferData', 'endTransfer'])
      await sees(port, '.diagram')
    await field('Show').selectOption('hops')
    await page.getByLabel('a to b: Keeper').waitFor({ state: 'attached' })
    assert.equal(await page.locator('.line').count(), 1)
    assert.match(page.url(), /agent=keeper%40&only=hops/)
    await field('Show').selectOption('')
  })

  it('marks a message that it has cut, and a time in which it was off', async () => {
    await seat.page.locator('.line.message').first().click()
    await sees('Only the first 1,024 characters are recorded')
    await press('Stop')
    await press('Record')
    await sees('Nothing was recorded from')
    await assertAccessible(seat.page)
  })

  it('works with more recording tabs than a browser has connections', async () => {
    const { a, page } = seat
    const tabs = []
    for (let count = 0; count < 6; count++) {
      const tab = await page.context().newPage()
      await tab.goto(`${a.ready.api}/console#/sniffer`)
      await tab.getByText('Recording at a, b, c').waitFor()
      tabs.push(tab)
    }
    await link('Members').click()
    await field('Level of b').waitFor()
    await tabs.shift()!.close()
    await a.ask(agent, {})
    for (const tab of tabs) {
      await tab.locator('.line.message').first().waitFor()
      await tab.close()
    }
    await goTo('sniffer')
    await press('Stop')
  })

  it('moves an agent across the map, between two other peers', async () => {
    const { a, page } = seat
    await link('Overview').click()
    await page.locator('.map[data-live=true]').waitFor()
    await lacks('What to do next')
    // Noted in the page, since a slow test could miss the flight.
    await page.evaluate(`{
      const animate = Element.prototype.animate
      Element.prototype.animate = function (frames, timing) {
        window.flight = frames.map(frame => Number(/[\\d.]+/.exec(frame.transform)))
        return animate.call(this, frames, timing)
      }
    }`)
    await a.ask(agent, { go: 'c' })
    await sees('b → c', '.hops')
    const flight = await page.waitForFunction('window.flight')
    const [fromX, toX] = (await flight.jsonValue()) as number[]
    assert.ok(fromX! > toX!, 'b stands to the right of c')
    await a.client.call('kill', { agent })
  })
}
