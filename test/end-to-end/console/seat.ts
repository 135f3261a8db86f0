import assert from 'node:assert/strict'
import type { Browser, Locator, Page } from 'playwright-core'
import { miningPackages } from '../../node/apps/mining/mining-scene.ts'
import { needsBrowser, openBrowser, watchedPage } from '../browser.ts'
import { connected, type Lab, onLoopback, type PeerProcess } from '../processes.ts'
import { agentSource, useLab } from '../scene.ts'

/** A person at the console of peer a. Peers b and c are other owners'. */
export class Seat {
  readonly faults: string[] = []
  a!: PeerProcess
  b!: PeerProcess
  c!: PeerProcess
  browser!: Browser
  page!: Page

  constructor(readonly lab: Lab) {}

  async growNetwork(): Promise<void> {
    ;[this.b, this.c] = await Promise.all([this.admit('b'), this.admit('c')])
    await connected([this.a, this.b, this.c])
    await this.b.client.call('add', { paths: miningPackages(this.lab) })
  }

  async admit(name: string, token?: string): Promise<PeerProcess> {
    token ??= (await this.a.client.call('invite', {})).token
    return this.lab.peer(name).up('--name', name, '--join', token, ...onLoopback)
  }

  newBrowser = () => watchedPage(this.browser, this.a.ready.api, this.faults)
  newLink = async () => (await this.a.client.call('console', {})).url
  goTo = (address: string) => this.page.goto(`${this.a.ready.api}/console#/${address}`)
  field = (label: string) => this.page.locator('main').getByLabel(label)
  link = (name: string) => this.page.getByRole('link', { name, exact: true })
  button = (name: string, within: Locator | Page = this.page) =>
    within.getByRole('button', { name, exact: true })
  press = (name: string, within?: Locator | Page) => this.button(name, within).click()

  confirm = async (verb: string, within?: Locator) => {
    await this.press(verb, within)
    await this.press(verb, this.page.getByRole('dialog'))
  }

  sees = (text: string | RegExp, within = 'main') =>
    this.page.locator(within).getByText(text).first().waitFor()

  /** For right after `sees` has shown that the page is up to date. */
  lacks = async (text: string | RegExp, within = 'main') =>
    assert.deepEqual(await this.page.locator(within).getByText(text).allTextContents(), [])

  /** Launches an agent at a, from the members of its class. */
  launch = (name: string, members: string) =>
    this.a.launch(this.lab.file(`${name}.ts`, agentSource(members)), { name })

  /** Keeps the page's next call of that operation from the peer, until the result is called. */
  holds = async (operation: string) => {
    const released = Promise.withResolvers<void>()
    await this.page.route(
      `**/v1/${operation}`,
      route => released.promise.then(() => route.continue()).catch(() => {}),
      { times: 1 },
    )
    return released.resolve
  }
}

export function useSeat(): Seat {
  const seat = new Seat(useLab())
  before(async function () {
    needsBrowser(this)
    ;[[seat.a], seat.browser] = await Promise.all([seat.lab.network('a'), openBrowser()])
    seat.page = await seat.newBrowser()
    await seat.page.goto(await seat.newLink())
    await seat.sees('this peer')
  })
  afterEach(async () => {
    assert.deepEqual(seat.faults.splice(0), [])
    assert.equal(await seat.page.evaluate('window.ran'), undefined)
    assert.equal(await seat.page.locator('main img, main script').count(), 0)
  })
  after(() => seat.browser?.close())
  return seat
}
