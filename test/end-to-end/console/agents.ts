import assert from 'node:assert/strict'
import { assertAccessible, markup } from '../browser.ts'
import { eventually } from '../processes.ts'
import { agentSource, puppetFile } from '../scene.ts'
import type { Seat } from './seat.ts'

export function agentScenes(seat: Seat): void {
  const { goTo, sees, lacks, press, confirm, field, link, button, launch } = seat
  const inspect = (agent: string) => seat.a.client.call('inspect', { agent })
  const agent = 'Marionette@a'

  async function send(content: unknown): Promise<void> {
    await field('Content').fill(JSON.stringify(content))
    await press('Send')
  }

  it('keeps a reply that comes after the page was left, and shows a log as text', async () => {
    const { a, page } = seat
    await a.launch(puppetFile, { name: 'Marionette' })
    await goTo('agents')
    await field('Name').fill('marion')
    await link(agent).click()
    await press('Suspend')
    await sees('suspended', '.heading')
    assert.equal((await inspect(agent)).state, 'suspended')
    await send({ log: markup, note: markup })
    await sees('with no reply so far')
    await page.goBack()
    await page.reload()
    assert.equal(await field('Name').inputValue(), 'marion')
    await link(agent).click()
    await press('Resume')
    await sees(`inform from ${agent}`)
    await sees(markup, 'samp')
  })

  it('keeps the chosen destination while the agent travels, and clears its route at home', async () => {
    await field('Destination').selectOption('a')
    for (const peer of ['b', 'c']) {
      await seat.a.client.call('move', { agent, peer })
      await sees(`at ${peer}`, '.heading')
      assert.equal(await field('Destination').inputValue(), 'a')
    }
    await sees('credits at c')
    await press('Move to')
    await sees('b (member), c (member)')
    await sees('signatures verified')
    await assertAccessible(seat.page)
    await confirm('Clear its route')
    await button('Clear its route').waitFor({ state: 'detached' })
    assert.deepEqual((await inspect(agent)).route, [])
  })

  it('marks a long event, and leads to the rest', async () => {
    await seat.a.ask(agent, { emit: `${'e'.repeat(3000)} the end`, log: 'of the first bearer' })
    await sees('of the first bearer')
    await button('Show all 3,010 characters').waitFor()
    await lacks('the end', 'samp')
    await press('Show all 3,010 characters')
    await sees('the end', 'samp')
  })

  it('keeps the reply with which an agent ends', async () => {
    await send({ note: 'last words', finish: 7 })
    await sees(/^7$/, 'pre')
    await sees(/"at": "a"[\s\S]*last words/, '.steps pre')
  })

  it('shows the line at which a journey waits and its steps, which stay after its end', async () => {
    const source = `export const flaky = (host, text) => { if (host.attempt === 1) throw new Error(text) }
      export default async (trip, text) => {
        await trip.at('b', flaky, text, { retries: 1 })
        await trip.receive()
      }`
    await seat.a.launch(seat.lab.file('job.ts', source), { name: 'job', args: markup })
    await goTo('agents')
    await field('Name').fill('job')
    await link('job@a').click()
    await sees(/^job\.ts:4:/, 'code')
    await sees(`Error: ${markup}`, 'td')
    await assertAccessible(seat.page)
    await send('on')
    await sees('ended', '.heading')
    await seat.page.getByText('receive a message').waitFor({ state: 'detached' })
    await sees(`Error: ${markup}`, 'td')
    await goTo('agents')
    await field('Name').fill('marion')
    await link(agent).click()
  })

  it('shows only the new logs and messages when the name is launched again', async () => {
    await launch('Marionette', `start() { this.log('of the second bearer') } onMessage() {}`)
    await sees('of the second bearer')
    await lacks('of the first bearer')
    await lacks('last words')
  })

  it('kills while a move is pending, and tells of that failure though its button has gone', async () => {
    const release = await seat.holds('move')
    await field('Destination').selectOption('b')
    await press('Move to')
    await seat.page.locator('button[aria-busy=true]').waitFor()
    await confirm('Kill')
    await sees('ended', '.heading')
    await link('Members').click()
    release()
    await sees(`${agent} has ended. Its page shows how.`, '.problem')
    await press('Dismiss')
  })

  it('offers no order that a built-in agent would refuse', async () => {
    await goTo('agents/DLAgent@a')
    await sees('It is built into its peer')
    assert.deepEqual([await button('Kill').count(), await button('Move to').count()], [0, 0])
  })

  it('says where a visitor was moved to', async () => {
    const { b } = seat
    const visitor = await b.launch(puppetFile)
    await b.client.call('move', { agent: visitor, peer: 'a' })
    await goTo(`agents/${visitor}`)
    await field('Destination').selectOption('c')
    await press('Move to')
    await sees('Moved to c')
    assert.equal(await seat.page.locator('.problem').count(), 0)
    await b.client.call('kill', { agent: visitor })
  })

  it('launches an uploaded file', async () => {
    await goTo('agents?launch=open')
    await field('Code').selectOption('upload')
    const file = seat.lab.file('twice.ts', agentSource('start(n) { this.finish(2 * n) }'))
    await field('One file').setInputFiles(file)
    await field('Arguments').fill('21')
    await field('Lasting name').fill('')
    await press('Sign and launch')
    await sees(/^42$/, 'pre')
  })

  it('puts first, and in a filter, the few among many that need attention', async () => {
    const { a, page } = seat
    const tripped = await a.launch(puppetFile, { name: 'Tripped' })
    await a.client.call('move', { agent: tripped, peer: 'b' })
    await a.client.call('send', { agent: tripped, content: { failAt: 'b' }, wait: true })
    await a.ask(tripped, {})
    await launch('Stranded', `start() { this.go('nowhere', 'onMessage') } onMessage() {}`)
    await launch('Broken', `start() { throw new Error('a bad start') }`)
    await launch(
      'Crowd',
      `start(isChild) { if (!isChild) for (let n = 0; n < 60; n++) this.spawn('default', { args: true }) }
      onMessage() {}`,
    )
    await link('Overview').click()
    await sees('3 agents need attention', 'main > section:first-of-type h2')
    await sees('Its move to nowhere failed.')
    await sees('a bad start', '.steps')
    await assertAccessible(page)
    await goTo('agents')
    await link('3 agents need attention').click()
    await sees('idle, needs attention', 'tr:has-text("Tripped@a")')
    await eventually('the filter', async () => (await page.locator('tbody tr').count()) === 3)
    assert.equal(await page.locator('.badge.good').count(), 0)

    await link(tripped).click()
    await sees('no good at b', 'pre')
    await assertAccessible(page)
    await confirm('Discard')
    await sees(/^idle$/, '.heading')
  })

  it('leaves notices unread until they are marked', async () => {
    const unread = async () => (await seat.a.client.call('status', {})).notices
    await link('Overview').click()
    await sees('a bad start', '.steps')
    assert.ok((await unread()) > 0)
    await press('Mark as read')
    await button('Mark as read').waitFor({ state: 'detached' })
    assert.equal(await unread(), 0)
  })

  it("turns to the top of a list's next page, which the address keeps", async () => {
    const { page } = seat
    await goTo('agents')
    await press('Next')
    await sees(/^51–/)
    // The rows are replaced as news comes, and one that has just gone has no box.
    const box = await eventually('a first row', () =>
      page.locator('tbody tr').first().boundingBox(),
    )
    assert.ok(box.y >= 0)
    await page.reload()
    await sees(/^51–/)
    await page.goBack()
    await sees(/^1–50/)
  })
}
