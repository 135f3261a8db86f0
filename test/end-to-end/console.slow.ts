import assert from 'node:assert/strict'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Browser, Page } from 'playwright-core'
import { extract } from 'tar'
import { miningPackages, twoSteps } from '../node/apps/mining/mining-scene.ts'
import { markup, needsBrowser, openBrowser, watchedPage } from './browser.ts'
import { eventually, onLoopback, type PeerProcess } from './processes.ts'
import { agentSource, puppetFile, useLab } from './scene.ts'

const readmeWith = (elsewhere: string) => `# Trap

Some **bold** text, [a site](${elsewhere}/), [a script](javascript:window.ran=1) and [a way in](/v1/down).

${markup}

![a badge](${elsewhere}/badge.svg)

<svg onload="window.ran=1"></svg><iframe src="${elsewhere}"></iframe><style>body{display:none}</style>
<form action="${elsewhere}"><input name="token"></form><p style="position:fixed" class="top" id="console">cover</p>
`

describe('the console, in Chromium', () => {
  const lab = useLab()
  let a: PeerProcess, b: PeerProcess, c: PeerProcess
  let browser: Browser
  let page: Page
  let link: string
  const faults: string[] = []

  before(async function () {
    needsBrowser(this)
    ;[[a, b, c], browser] = await Promise.all([lab.network('a', 'b', 'c'), openBrowser()])
    const manifest = { name: 'trap', description: `A snare ${markup}` }
    const trap = lab.package('trap', manifest, { 'README.md': readmeWith(b.ready.api) })
    await b.client.call('add', { paths: miningPackages(lab) })
    await c.client.call('add', { paths: [trap] })
    page = await newPage()
    link = (await a.json('console')).url
    await page.goto(link)
  })
  afterEach(async () => {
    assert.deepEqual(faults.splice(0), [])
    assert.equal(await page.evaluate('window.ran'), undefined)
  })
  after(() => browser?.close())

  const newPage = () => watchedPage(browser, a.ready.api, faults)
  const open = (title: string) => page.evaluate(`location.hash = '#/${title.toLowerCase()}'`)
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click()
  const sees = (text: string | RegExp, within = 'main') =>
    page.locator(within).getByText(text).first().waitFor()
  const stateOf = async (agent: string) => (await a.client.call('inspect', { agent })).state

  it('opens signed in, leaves no secret in the address, and signs no one else in', async () => {
    await sees('this peer')
    assert.equal(page.url(), `${a.ready.api}/console`)
    const { token } = JSON.parse(readFileSync(join(a.home, 'api.json'), 'utf8')).api
    assert.ok(!(link + (await page.evaluate('JSON.stringify(localStorage)'))).includes(token))

    const other = await newPage()
    const headers = (await other.goto(link))!.headers()
    await other.getByText('That link has been used').waitFor()
    assert.match(headers['content-security-policy']!, /default-src 'none'.*script-src 'self';/)
    assert.equal(headers['referrer-policy'], 'no-referrer')

    // `true` stands in for the desktop's browser, which would be given this file.
    process.env.BROWSER = 'true'
    await a.are('console').finally(() => delete process.env.BROWSER)
    const file = join(a.home, 'console.html')
    assert.equal(statSync(file).mode & 0o077, 0)
    await other.goto(pathToFileURL(file).href, { waitUntil: 'commit' })
    await other.getByRole('button', { name: 'Sign out' }).click()
    await other.getByText('not signed in').waitFor()
    await other.context().close()
  })

  it('runs a search, and shows its CRAgent on the way and in the sniffer', async () => {
    await open('Sniffer')
    await sees('Recording at a, b, c')
    await open('Warehouse')
    await page.locator('.map[data-live=true]').waitFor()
    await page.getByLabel('Words').fill('snare')
    await page.keyboard.press('Enter')
    await page.locator('.traveller').first().waitFor()
    await sees('1 result from 3 peers')
    await sees(`A snare ${markup}`)

    await open('Sniffer')
    for (const port of ['requestToSend', 'beginTransfer', 'transferData', 'endTransfer'])
      await sees(port, '.diagram')
    await page.getByLabel('Agent, or').fill('User')
    await press('Filter')
    await page.locator('.line.port').first().waitFor({ state: 'detached' })
    await page.locator('.line').first().click()
    await sees('"words":"snare"')
    await press('Stop')
  })

  it('shows a README with its structure, and nothing of it that could act', async () => {
    await open('Warehouse')
    await page.getByRole('link', { name: 'trap@1.0.0' }).click()
    await sees('bold', '.readme strong')
    await sees('[a badge]')
    await sees(`npm install --registry ${a.ready.api}/npm/ trap@1.0.0`)
    const acting = 'img, script, svg, iframe, style, form, input, [style], [class], [id], [onerror]'
    assert.equal(await page.locator('.readme').locator(acting).count(), 0)
    assert.deepEqual(await page.locator('.readme a[href]').allTextContents(), ['a site'])
    // Chromium reports these as the sanitiser parses them, in a document that runs nothing.
    const others = faults.splice(0).filter(fault => !/inline (style|event handler)/.test(fault))
    assert.deepEqual(others, [])
  })

  it('shows as plain text a small README that unfolds into a huge page', async () => {
    const unclosed = Array.from({ length: 3000 }, (_, at) => `<b x=${at}>`).join('')
    const readmes = {
      wide: `<p>${unclosed}${'<p>x'.repeat(8000)}`,
      deep: '<div>'.repeat(500),
      long: `[a]: /${'x'.repeat(8000)}\n\n${'[a] '.repeat(500)}`,
    }
    for (const [name, readme] of Object.entries(readmes)) {
      await a.client.call('add', { paths: [lab.package(name, { name }, { 'README.md': readme })] })
      await page.goto(`${a.ready.api}/console#/warehouse/${name}`)
      await sees(readme.slice(0, 12), 'pre')
    }
  })

  it('searches by example, and says what is wrong with one', async () => {
    await open('Warehouse')
    await page.getByLabel('Words').fill('vowels')
    await page.getByText('By example').click()
    await page.getByLabel('Examples').fill('"boat"')
    await press('Search')
    await sees('=>', '.problem')
    await page.getByLabel('Examples').fill('\n"boat" => "bt"\n\n')
    await press('Search')
    await sees(/import .* from 'unvowel'/)
  })

  it('shows functions for words, and takes a pattern in slashes and an export in quotes', async () => {
    const code = '/** Tightens the skin. */\nexports.tune = (drum, turns) => {}'
    await a.client.call('add', {
      paths: [lab.tarball('keys', { name: 'keys' }, { 'index.js': code })],
    })
    await page.getByLabel('Examples').fill('')
    await page.getByLabel('Words').fill('tighten')
    await press('Search')
    await sees(/import { tune } from 'keys'\s+\/\/ Tightens the skin.\s+tune\(drum, turns\)/)
    await page.getByLabel('Words').fill('')
    await page.getByLabel('Pattern in the source').fill('/TURNS/i')
    await page.getByLabel('Name of an export').fill('"tune"')
    await press('Search')
    await sees('index.js:2: exports.tune')
    await page.getByLabel('Predicate').fill('pkg.name === "keys" || pkg.scripts.test')
    await press('Search')
    await sees('The answer is incomplete', '.problem')
  })

  it('moves an agent across the map, between two other peers', async () => {
    const agent = await a.launch(puppetFile)
    await a.client.call('move', { agent, peer: 'b' })
    await open('Network')
    await page.locator('.map[data-live=true]').waitFor()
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
    const [fromX, toX] = (await (
      await page.waitForFunction('window.flight')
    ).jsonValue()) as number[]
    assert.ok(fromX! > toX!, 'b stands to the right of c')
  })

  it('suspends, resumes, writes to, moves and kills an agent, whose log stays text', async () => {
    const agent = await a.launch(puppetFile, { name: 'Marionette' })
    await open('Agents')
    await page.getByLabel('Name').fill('marion')
    await eventually('the filter', async () => (await page.locator('tbody tr').count()) === 1)
    await page.getByRole('link', { name: agent }).click()
    await press('Suspend')
    await sees('suspended', '.heading')
    assert.equal(await stateOf(agent), 'suspended')
    await press('Resume')
    await sees('idle', '.heading')
    assert.equal(await stateOf(agent), 'idle')

    await page.getByLabel('Content').fill(JSON.stringify({ log: markup, note: markup }))
    await press('Send')
    await sees(`inform from ${agent}`)
    await sees(markup, 'samp')
    assert.equal(await page.locator('main img, main script').count(), 0)

    await page.getByLabel('Destination').selectOption('c')
    await press('Move to')
    await sees('signatures verified')
    await sees('credits at c')
    await press('Kill')
    await page.getByRole('dialog').getByRole('button', { name: 'Kill' }).click()
    await sees('ended', '.heading')
  })

  it('launches an uploaded file', async () => {
    await open('Agents')
    await press('Launch an agent')
    await page.getByLabel('Code').selectOption('upload')
    const file = lab.file('twice.ts', agentSource('start(n) { this.finish(2 * n) }'))
    await page.getByLabel('One file').setInputFiles(file)
    await page.getByLabel('Arguments').fill('21')
    await press('Sign and launch')
    await sees(/^42$/, 'pre')
  })

  it('mines a program, to read and to download', async () => {
    await open('Mining')
    await page.getByLabel('What it does').fill(twoSteps.request)
    await page.getByLabel('Examples').fill(twoSteps.examples.join('\n'))
    await press('Mine')
    await sees(/from 'untag'/, 'pre')
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      press('Download with its dependencies'),
    ])
    await extract({ file: await download.path(), cwd: lab.folder })
    assert.ok(existsSync(lab.path('mined-1/node_modules/unvowel')))
    const mined = await import(pathToFileURL(lab.path('mined-1/index.js')).href)
    assert.equal(mined.default('<i>tiger</i>'), 'tgr')
  })

  it("puts the agents' question to the user", async () => {
    await open('Mining')
    await page.getByLabel('What it does').fill('muffle the shout')
    await page.getByLabel('Examples').fill('"Hey! you" => "Hey. you"')
    await press('Mine')
    await sees('Several programs fit')
    await page.locator('button.code').first().click()
    await sees(/from '(hush|quiet)'/, 'pre')
  })

  it('shows a plan for a request without examples, and cancels one that hangs', async () => {
    await open('Mining')
    await page.getByLabel('What it does').fill('escape html')
    await page.getByLabel('Examples').fill('')
    await press('Mine')
    await sees('entify', 'table')
    await a.client.call('suspend', { agent: 'TAAgent' })
    await open('Mining')
    await press('Mine')
    await press('Cancel the request')
    await sees(/cancel/i, '.problem')
    await a.client.call('resume', { agent: 'TAAgent' })
  })

  it("keeps markup in a peer's name as text, though no peer can take such a name", async () => {
    await lab.peer('d').refuses(2, /cannot be a peer.s name/, 'up', '--name', markup, ...onLoopback)
    await page.route('**/v1/peers', async route => {
      const [first, ...others] = await a.client.call('peers', {})
      await route.fulfill({
        json: { result: [{ ...first, name: markup, version: markup }, ...others] },
      })
    })
    for (const title of ['Network', 'Members']) {
      await open(title)
      await sees(markup, 'table')
      assert.equal(await page.locator('main img, main script').count(), 0)
    }
    await page.unrouteAll({ behavior: 'wait' })
    await page.reload()
  })

  it('shows grants as they are given, and withdraws them', async () => {
    await open('Members')
    await a.client.call('allow', { abilities: ['exec'], to: 'b' })
    await a.client.call('share', { name: 'out', folder: lab.folder, write: true })
    for (const meaning of [/^Run commands, and so do all/, /^Write and remove files/]) {
      const row = page.locator('tr', { has: page.getByText(meaning) })
      await row.getByRole('button', { name: 'Withdraw' }).click()
      await row.waitFor({ state: 'detached' })
    }
    assert.deepEqual(await a.client.call('grants', {}), [])
  })

  it('invites, sets a level and revokes, and the audit log follows', async () => {
    await open('Members')
    await press('Make a token')
    await sees(/^are up --join \S{40,}$/)
    await page.getByLabel('Level of b').selectOption('guest')
    await press('Save')
    const levelOfB = async () => (await a.client.call('access', { peer: 'b' })).members[0]!.level
    await eventually('the new level', async () => (await levelOfB()) === 'guest')
    await sees('The level of b here was changed from member to guest.', 'section table')
    const row = page.locator('tr', { has: page.getByLabel('Level of c') })
    await row.getByRole('button', { name: 'Revoke' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click()
    await row.waitFor({ state: 'detached' })
    await sees(/revoked/, 'section table')
  })

  it('fits a phone on every page', async () => {
    await page.setViewportSize({ width: 360, height: 700 })
    for (const title of ['Agents', 'Sniffer', 'Warehouse', 'Mining', 'Members']) {
      await open(title)
      await page.getByRole('heading', { name: title }).waitFor()
      await page.locator('.loading').first().waitFor({ state: 'detached' })
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360, title)
    }
  })

  it('says that the peer is down, then that it has restarted, and takes a new link', async () => {
    await open('Sniffer')
    await sees('Recording at')
    await a.kill()
    await sees('The peer does not answer')
    await a.up()
    await sees('The peer has restarted')
    await page.goto((await a.json('console')).url)
    await sees('this peer')
    await open('Sniffer')
    await sees('Recording at')
  })
})
