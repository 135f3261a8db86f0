import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { extract } from 'tar'
import { twoSteps } from '../../node/apps/mining/mining-scene.ts'
import { assertAccessible } from '../browser.ts'
import type { Seat } from './seat.ts'

export function miningScenes(seat: Seat): void {
  const { lab, goTo, sees, lacks, press, field, link } = seat

  async function mine(request: string, examples: string[]): Promise<void> {
    await goTo('mining')
    await field('What it does').fill(request)
    await field('Examples').fill(examples.join('\n'))
    await press('Mine')
  }

  it('mines a program, to read and to download', async () => {
    await mine(twoSteps.request, twoSteps.examples)
    await sees(/from 'untag'/, 'pre')
    const [download] = await Promise.all([
      seat.page.waitForEvent('download'),
      press('Download with its dependencies'),
    ])
    await extract({ file: await download.path(), cwd: lab.folder })
    assert.ok(existsSync(lab.path('mined-1/node_modules/unvowel')))
    const mined = await import(pathToFileURL(lab.path('mined-1/index.js')).href)
    assert.equal(mined.default('<i>tiger</i>'), 'tgr')
    await assertAccessible(seat.page)
  })

  it('still shows a program whose component is out of reach', async () => {
    for (const peer of [seat.a, seat.b]) await peer.client.call('remove', { name: 'untag' })
    await seat.page.reload()
    await press('Download with its dependencies')
    await sees('untag', '.problem')
    await sees(/from 'untag'/, 'pre')
  })

  it("keeps the agents' question waiting over a reload and a visit elsewhere", async () => {
    await mine('muffle the shout', ['"Hey! you" => "Hey. you"'])
    await sees('Several programs fit')
    await seat.page.reload()
    await sees('Several programs fit')
    await assertAccessible(seat.page)
    await link('All requests').click()
    await sees('waits for your answer', 'table')
    await link('muffle the shout').click()
    await seat.page.locator('button.code').first().click()
    await sees(/from '(hush|quiet)'/, 'pre')
  })

  it('calls a cancelled request cancelled', async () => {
    await seat.a.client.call('suspend', { agent: 'TAAgent' })
    await mine('escape html', [])
    await press('Cancel the request')
    await sees('cancelled', '.heading')
    await lacks('failed')
    await seat.a.client.call('resume', { agent: 'TAAgent' })
  })
}
