import assert from 'node:assert/strict'
import { assertAccessible, markup } from '../browser.ts'
import type { Seat } from './seat.ts'

const readmeWith = (elsewhere: string) => `# Trap

Some **bold** text, [a site](${elsewhere}/), [a script](javascript:window.ran=1) and [a way in](/v1/down).

${markup}

![a badge](${elsewhere}/badge.svg)

<svg onload="window.ran=1"></svg><iframe src="${elsewhere}"></iframe><style>body{display:none}</style>
<form action="${elsewhere}"><input name="token"></form><p style="position:fixed" class="top" id="console">cover</p>
`

const keysSource = `/** Tightens the skin. */
exports.tune = (drum, turns) => {}
${'// a beat\n'.repeat(25)}`

export function warehouseScenes(seat: Seat): void {
  const { lab, goTo, sees, lacks, press, field, link } = seat
  const unfold = () => seat.page.getByText('By example').click()

  before(async () => {
    const { a, b, c } = seat
    const manifest = {
      name: 'trap',
      description: `A snare ${markup}`,
      dependencies: { 'a-spring-with-a-long-name': '^1.0.0' },
    }
    const spring = (version: string) =>
      lab.tarball(`spring-${version}`, { name: 'a-spring-with-a-long-name', version })
    const trap = lab.package('trap', manifest, { 'README.md': readmeWith(b.ready.api) })
    const keys = lab.tarball('keys', { name: 'keys' }, { 'index.js': keysSource })
    await c.client.call('add', { paths: [trap, spring('1.2.0'), spring('2.0.0'), keys] })
    await a.client.call('add', { paths: [keys] })
  })

  it('runs a search, with its CRAgent on the map, and keeps it over Back and a reload', async () => {
    const { page } = seat
    await seat.page.getByRole('navigation').getByRole('link', { name: 'Packages' }).click()
    await page.locator('.map[data-live=true]').waitFor()
    await field('Words').fill('snare')
    await page.keyboard.press('Enter')
    await page.locator('.traveller').first().waitFor()
    await sees('1 result from 3 peers')
    await field('Words').fill('tighten')
    await press('Search')
    await sees(/import { tune } from 'keys'\s+\/\/ Tightens the skin.\s+tune\(drum, turns\)/)
    await page.goBack()
    await sees(`A snare ${markup}`)
    assert.equal(await field('Words').inputValue(), 'snare')
    await page.reload()
    await sees(`A snare ${markup}`)
    assert.equal(await field('Words').inputValue(), 'snare')
  })

  it('shows a README with its structure, and nothing of it that could act', async () => {
    const { a, page, faults } = seat
    await link('trap@1.0.0').click()
    await sees('bold', '.readme strong')
    await sees('[a badge]')
    await sees(`npm install --registry ${a.ready.api}/npm/ trap@1.0.0`)
    const acting = 'img, script, svg, iframe, style, form, input, [style], [class], [id], [onerror]'
    assert.equal(await page.locator('.readme').locator(acting).count(), 0)
    assert.deepEqual(await page.locator('.readme a[href]').allTextContents(), ['a site'])
    await assertAccessible(page)
    // Chromium reports these as the sanitiser parses them, in a document that runs nothing.
    const others = faults.splice(0).filter(fault => !/inline (style|event handler)/.test(fault))
    assert.deepEqual(others, [])
  })

  it("leads from a dependency to its range's version, and breaks no name or version", async () => {
    const linesOf = (name: string) =>
      link(name).evaluate(one => {
        const range = document.createRange()
        range.selectNodeContents(one)
        return range.getClientRects().length
      })
    assert.equal(await linesOf('a-spring-with-a-long-name'), 1)
    assert.equal(await linesOf('1.0.0'), 1)
    await link('a-spring-with-a-long-name').click()
    await sees('1.2.0', 'h1')
  })

  it('shows as plain text a small README that unfolds into a huge page', async () => {
    const unclosed = Array.from({ length: 3000 }, (_, at) => `<b x=${at}>`).join('')
    const readmes = {
      wide: `<p>${unclosed}${'<p>x'.repeat(8000)}`,
      deep: '<div>'.repeat(500),
      long: `[a]: /${'x'.repeat(8000)}\n\n${'[a] '.repeat(500)}`,
    }
    for (const [name, readme] of Object.entries(readmes)) {
      const paths = [lab.package(name, { name }, { 'README.md': readme })]
      await seat.a.client.call('add', { paths })
      await goTo(`warehouse/${name}`)
      await sees(readme.slice(0, 12), 'pre')
    }
  })

  it('searches by example, and says what is wrong with one, not that nothing fits', async () => {
    await goTo('warehouse')
    await field('Words').fill('vowels')
    await unfold()
    await field('Examples').fill('"boat"')
    await press('Search')
    await sees('=>', '.problem')
    await lacks('Nothing')
    await field('Examples').fill('\n"boat" => "bt"\n\n')
    await press('Search')
    await sees(/import .* from 'unvowel'/)
  })

  it('takes a pattern in slashes and an export in quotes', async () => {
    await field('Words').fill('')
    await field('Examples').fill('')
    await field('Pattern in the source').fill('/TURNS/i')
    await field('Name of an export').fill('"tune"')
    await press('Search')
    await sees('index.js:2: exports.tune')
  })

  it('counts the lines that it does not show, and each unchecked package once', async () => {
    await field('Name of an export').fill('')
    await field('Pattern in the source').fill('a beat')
    await press('Search')
    await sees('And 15 more lines')
    await assertAccessible(seat.page)
    await field('Pattern in the source').fill('')
    await field('Predicate').fill('pkg.name === "keys" && pkg.scripts.test')
    await press('Search')
    await sees('The answer is incomplete', '.problem')
    await sees(/^1 package could not be checked/)
  })

  it('names the folded fields that narrow a search, and says when one was stopped', async () => {
    await unfold()
    await sees('in use: a predicate', 'summary')
    const release = await seat.holds('search')
    await press('Search')
    await press('Stop')
    await sees('The search was stopped before its end')
    await lacks('Nothing fits')
    release()
    await seat.page.unrouteAll()
  })

  it('says that a search ran out of time', async () => {
    await seat.page.route(
      '**/v1/search',
      route => route.continue({ postData: { ...route.request().postDataJSON(), timeoutMs: 1 } }),
      { times: 1 },
    )
    await press('Search')
    await sees('The time ran out.', '.problem')
    await lacks('Nothing fits')
  })

  it('shows both sides of a version in conflict, with commands that work', async () => {
    const { a, b, c, page } = seat
    for (const peer of [b, c]) {
      const manifest = { name: 'twin', dependencies: { [`needed-at-${peer.name}`]: '^1.0.0' } }
      await peer.client.call('add', { paths: [lab.tarball(`twin-${peer.name}`, manifest)] })
    }
    await goTo('warehouse/twin')
    await sees('needed-at-b')
    await sees('needed-at-c')
    await lacks('npm install --registry')
    await assertAccessible(page)
    const [, ...words] = (await page.locator('.command code').first().innerText()).split(' ')
    words[words.indexOf('--out') + 1] = lab.path('twin')
    assert.equal((await a.are(...words)).status, 0)
  })
}
