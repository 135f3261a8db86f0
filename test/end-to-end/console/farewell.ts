import assert from 'node:assert/strict'
import { assertAccessible, markup } from '../browser.ts'
import { puppetFile } from '../scene.ts'
import type { Seat } from './seat.ts'

export function farewellScenes(seat: Seat): void {
  const { goTo, sees, lacks, press, confirm, field, link } = seat
  const agent = 'Castaway@a'

  it("keeps markup in a peer's name as text, though no peer can take such a name", async () => {
    const { a, page } = seat
    const [first, ...others] = await a.client.call('peers', {})
    const result = [{ ...first, name: markup, version: markup }, ...others]
    await page.route('**/v1/peers', route => route.fulfill({ json: { result } }))
    for (const title of ['Overview', 'Members']) {
      await link(title).click()
      await sees(title, 'h1')
      await sees(markup, 'table')
      assert.equal(await page.locator('main img, main script').count(), 0)
    }
    await page.unrouteAll({ behavior: 'wait' })
  })

  it('shows grants as they are given, and withdraws them', async () => {
    const { a, page, lab } = seat
    await a.client.call('allow', { abilities: ['exec'], to: 'b' })
    await a.client.call('share', { name: 'out', folder: lab.folder, write: true })
    const meanings = [/^Run commands, and so do all/, /^Write and remove files/]
    for (const meaning of meanings) await sees(meaning)
    await assertAccessible(page)
    for (const meaning of meanings) {
      const row = page.locator('tr', { has: page.getByText(meaning) })
      await press('Withdraw', row)
      await row.waitFor({ state: 'detached' })
    }
    assert.deepEqual(await a.client.call('grants', {}), [])
  })

  it('does not guess the state of an agent whose peer is off', async () => {
    const { a, c } = seat
    await a.launch(puppetFile, { name: 'Castaway' })
    await a.client.call('move', { agent, peer: 'c' })
    await a.client.call('suspend', { agent })
    await c.kill()
    await a.misses(c)
    await goTo('agents?name=castaway')
    await sees('out of reach', 'table')
    await lacks('idle', 'table')
    await link(agent).click()
    await sees('It was last at c, which does not answer.')
  })

  it("says that a step's peer is off, and that a journey ended with an error", async () => {
    const { a, lab } = seat
    const source = `export const step = () => 1
      export default trip => trip.at('c', step, 0, { timeoutMs: 3_600_000 })`
    const waiter = await a.launch(lab.file('waiter.ts', source), { name: 'waiter' })
    await goTo(`agents/${waiter}`)
    await sees('c is not connected.', 'td')
    await a.client.call('kill', { agent: waiter })
    await goTo('agents?name=waiter')
    await sees('It ended with an error.', 'table')
  })

  it('says that a plan was made without a peer', async () => {
    await goTo('mining')
    await field('What it does').fill('escape html')
    await field('Examples').fill('')
    await press('Mine')
    await sees('entify', 'table')
    await sees('c was not searched')
  })

  it('sets a level, and says before a revocation that agents are there', async () => {
    const { page } = seat
    await link('Members').click()
    await field('Level of c').selectOption('guest')
    await press('Save')
    await sees('The level of c here was changed from member to guest.', 'section table')
    const row = page.locator('tr', { has: page.getByLabel('Level of c') })
    await press('Revoke', row)
    await sees('It holds 1 agent of this peer', 'dialog[open]')
    await assertAccessible(page)
    await press('Revoke', page.getByRole('dialog'))
    await row.waitFor({ state: 'detached' })
    await sees(/revoked/, 'section table')
  })

  it('shows a token only under its level and until it is used', async () => {
    const command = seat.page.locator('.command code')
    await press('Make a token')
    await sees('it joins as a member')
    const token = (await command.innerText()).replace('are up --join ', '')
    const level = seat.page.locator('section select[name=level]')
    await level.selectOption('guest')
    await command.waitFor({ state: 'detached' })
    await level.selectOption('member')
    await seat.admit('c', token)
    await sees('c has used the token, and joined as a member.')
    assert.equal(await command.count(), 0)
  })

  it("gives a newcomer under a revoked name neither that peer's level nor its agent", async () => {
    assert.equal(await field('Level of c').inputValue(), 'member')
    await link('Overview').click()
    await sees('It was lost with c, which is no longer a member.', 'table')
    await sees(/^0$/, 'tr:has([data-title=Peer] :text-is("c")) [data-title=Agents]')
    await goTo(`agents/${agent}`)
    await sees('lost', '.heading')
    await confirm('Recover')
    await sees('at a', '.heading')
  })

  it('does not call a launch failed when only its answer is lost', async () => {
    const { page } = seat
    await goTo('agents?launch=open')
    await page.route('**/v1/run', route => route.fetch().then(() => route.abort()), { times: 1 })
    await field('Lasting name').fill('Unconfirmed')
    await press('Sign and launch')
    await sees('this may or may not have been done')
    await sees('Unconfirmed@a', 'table')
  })

  it('keeps a page and its text while the peer is down, and after a new sign-in', async () => {
    const { a, page } = seat
    await goTo(`agents/${agent}`)
    await field('Content').fill('"half a thought')
    await a.kill()
    await sees('The peer does not answer, so this page may be out of date')
    assert.equal(await field('Content').inputValue(), '"half a thought')
    await assertAccessible(page)
    await a.up()
    await sees('The peer has restarted')
    await page.goto(await seat.newLink())
    await sees('this peer')
    await goTo(`agents/${agent}`)
    assert.equal(await field('Content').inputValue(), '"half a thought')
  })
}
