import { readFileSync } from 'node:fs'
import type { Browser, Locator, Page } from 'playwright-core'
import { watchedPage } from '../../../end-to-end/browser.ts'
import { eventually, type PeerProcess } from '../../../end-to-end/processes.ts'

/** One person: their peer, and a browser at its console. */
export class Desk {
  private constructor(
    readonly peer: PeerProcess,
    readonly page: Page,
  ) {}

  static async of(peer: PeerProcess, browser: Browser, faults: string[]): Promise<Desk> {
    const desk = new Desk(peer, await watchedPage(browser, peer.ready.api, faults))
    await desk.signIn()
    return desk
  }

  async goesOff(): Promise<void> {
    await this.peer.kill()
    await this.sees('The peer does not answer')
  }

  async comesBack(): Promise<void> {
    await this.peer.up()
    await this.signIn()
  }

  async opens(title: string): Promise<void> {
    await this.page.evaluate(`location.hash = '#/${title.toLowerCase()}'`)
    await this.page.getByRole('heading', { name: title, exact: true }).waitFor()
  }

  follows(link: string): Promise<void> {
    return this.page.locator('main').getByRole('link', { name: link }).first().click()
  }

  presses(name: string, within: Locator | Page = this.page): Promise<void> {
    return within.getByRole('button', { name, exact: true }).click()
  }

  sees(text: string | RegExp, within = 'main'): Promise<void> {
    return this.page.locator(within).getByText(text).first().waitFor()
  }

  item(task: string): Locator {
    return this.page.getByRole('article', { name: task, exact: true })
  }

  handsIn(deliverable: string, name: string, buffer: Buffer): Promise<void> {
    const file = { name, buffer, mimeType: 'application/octet-stream' }
    return this.page.getByLabel(`File for ${deliverable}`).setInputFiles(file)
  }

  async downloads(name: string): Promise<Buffer> {
    const [download] = await Promise.all([
      this.page.waitForEvent('download'),
      this.presses(`Download ${name}`),
    ])
    return readFileSync(await download.path())
  }

  /** A headless browser shows none, so they are noted on their way to it. */
  async catchesNotifications(): Promise<void> {
    await this.page.evaluate(`window.notified = []
      window.Notification = class {
        static permission = 'default'
        static requestPermission = async () => (this.permission = 'granted')
        constructor(title, { body }) { notified.push(body) }
      }`)
    await this.opens('Agenda')
    await this.presses('Notify me in this browser')
    await this.sees('Stop notifications')
  }

  async notifications(): Promise<string[]> {
    await eventually('a notification', () => this.page.evaluate('notified.length > 0'))
    return this.page.evaluate('notified')
  }

  private async signIn(): Promise<void> {
    await this.page.goto((await this.peer.client.call('console', {})).url)
    await this.sees('this peer')
  }
}
