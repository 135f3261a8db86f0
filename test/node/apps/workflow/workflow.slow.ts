import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { Browser } from 'playwright-core'
import { assertAccessible, markup, needsBrowser, openBrowser } from '../../../end-to-end/browser.ts'
import { eventually } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { Desk } from './desk.ts'

const example = (name: string) =>
  fileURLToPath(new URL(`../../../../examples/workflow/${name}.tacl`, import.meta.url))

describe('workflow over three peers, in Chromium', () => {
  const lab = useLab()
  const faults: string[] = []
  let browser: Browser
  let ann: Desk, tom: Desk, jon: Desk

  before(async function () {
    needsBrowser(this)
    const [peers, opened] = await Promise.all([lab.network('ann', 'tom', 'jon'), openBrowser()])
    browser = opened
    const desks = await Promise.all(peers.map(peer => Desk.of(peer, browser, faults)))
    ;[ann, tom, jon] = desks as [Desk, Desk, Desk]
  })
  afterEach(async () => {
    assert.deepEqual(faults.splice(0), [])
    for (const { page } of [ann, tom, jon]) {
      assert.equal(await page.evaluate('window.ran'), undefined)
      assert.equal(await page.locator('main img, main script').count(), 0)
    }
  })
  after(() => browser?.close())

  const dotsOf = ({ page }: Desk) => page.locator('.room').getByRole('img', { name: 'Work waits' })
  const boxOf = ({ page }: Desk, task: string) => page.locator('.task', { hasText: task })

  const editorOf = ({ page }: Desk) => page.getByLabel('The definition, in TACL')
  const tickOf = ({ page }: Desk, role: string, person: string) =>
    page.getByRole('group', { name: role, exact: true }).getByLabel(person)

  describe('with nothing to do yet', () => {
    it('has pages that say so', async () => {
      for (const [page, text] of Object.entries({
        Rooms: 'More rooms open',
        Agenda: 'Nothing waits',
        Processes: 'None yet',
        Definitions: 'None yet',
      })) {
        await ann.opens(page)
        await ann.sees(text)
        await assertAccessible(ann.page)
      }
    })
  })

  describe('write, then review', () => {
    const title = `Test ${markup}`
    const draft = randomBytes(300_000)

    it('marks a mistake in its line, draws an example, and keeps what was typed', async () => {
      await ann.opens('Definitions')
      await ann.follows('Begin with an example')
      await ann.presses('Side by side')
      await boxOf(ann, 'Sign off').getByText('Approved by one manager').waitFor()
      const faulty = 'a be process.\n\n) b.'
      await editorOf(ann).fill(faulty)
      await ann.sees('line 3, column 1', '.problem')
      assert.equal(await ann.page.locator('.faulty').textContent(), ') b.')
      await ann.sees('as it was before the mistake')
      await ann.page.reload()
      await ann.presses('Go to line 3')
      assert.equal(await editorOf(ann).evaluate((it: any) => it.selectionStart), 15)
      await assertAccessible(ann.page)
      await ann.presses('Everyone approves')
      await ann.presses('Put my text back')
      assert.equal(await editorOf(ann).inputValue(), faulty)
    })

    it('defines a process from a file, and shows its text again', async () => {
      await ann.page.getByLabel('a TACL file').setInputFiles(example('write-and-review'))
      await boxOf(ann, 'Review scenario').waitFor()
      await ann.presses('Define')
      await ann.follows('Read or edit')
      await boxOf(ann, 'Review scenario').waitFor()
      assert.equal(
        await editorOf(ann).inputValue(),
        readFileSync(example('write-and-review'), 'utf8'),
      )
      await assertAccessible(ann.page)
    })

    it('starts with the people who are ticked, while the reviewer is off', async () => {
      await ann.opens('Definitions')
      await tickOf(ann, 'writer', 'tom').check()
      await ann.presses('Assign writer')
      await ann.page.getByText('These ticks count').waitFor({ state: 'detached' })
      await tickOf(ann, 'reviewer', 'jon').check()
      await assertAccessible(ann.page)
      await tom.catchesNotifications()
      await tom.opens('Rooms')
      await tom.sees('Nothing for you')
      assert.equal(await dotsOf(tom).count(), 0)

      await jon.goesOff()
      await ann.page.getByLabel('Title').fill(title)
      await ann.presses('Start')
      await boxOf(ann, 'Write scenario').getByText('Waits for tom').waitFor()
      await ann.sees('scenario', '.drawing svg')
      const [write, review] = await Promise.all(
        ['Write scenario', 'Review scenario'].map(task => boxOf(ann, task).boundingBox()),
      )
      assert.ok(write!.x + write!.width < review!.x)
    })

    it("puts a dot in the writer's room, explains the task, and takes a file", async () => {
      assert.deepEqual(await tom.notifications(), [`New work: Write scenario (${title})`])
      await dotsOf(tom).click()
      await tom.sees(title, 'article')
      await tom.sees('high priority', 'article')
      await tom.presses('Explain')
      await tom.sees(/Review scenario/, '.explanation')
      await tom.handsIn('scenario', 'scenario.bin', draft)
      await tom.page.getByLabel('Comment').fill('See page 2')
      await tom.presses('Done')
      await tom.sees('Done: Write scenario.')
      await boxOf(ann, 'Review scenario').getByText('Waits for jon (away)').waitFor()
    })

    it('brings the work to the reviewer on his return, and his rejection to the writer', async () => {
      await jon.comesBack()
      await jon.opens('Agenda')
      assert.deepEqual(await jon.downloads('scenario.bin'), draft)
      await jon.sees('See page 2', 'article')
      await jon.handsIn('comments', 'half.txt', Buffer.from('Half'))
      await jon.page.getByLabel('Comment (optional)').fill('So far')
      await jon.presses('Reject')
      await jon.presses('Cancel')
      assert.equal(await jon.page.getByLabel('Comment (optional)').inputValue(), 'So far')
      assert.match(await jon.page.getByLabel('File for comments').inputValue(), /half.txt$/)
      await assertAccessible(jon.page)
      await jon.presses('Reject')
      await jon.page.keyboard.insertText(`No actors ${markup}`)
      await jon.presses('Send it back')
      await jon.sees('Rejected: Review scenario.')
      await tom.sees(`Sent back by jon from "Review scenario": No actors ${markup}`)
      await tom.page.getByText('Done: Write scenario.').waitFor({ state: 'detached' })
      assert.deepEqual(await tom.downloads('scenario.bin'), draft)
      await assertAccessible(tom.page)
    })

    it('names the running processes before a role changes, and changes one alone', async () => {
      const reviewers = async () =>
        (await ann.peer.client.call('workflow-status', { instance: title })).roles[1].people
      await ann.opens('Definitions')
      await tickOf(ann, 'reviewer', 'ann').check()
      await ann.sees(`${title}: reviewer goes from jon to ann`)
      await ann.presses('Assign reviewer')
      await ann.page.getByText('These ticks count').waitFor({ state: 'detached' })
      assert.deepEqual(await reviewers(), ['jon'])
      await ann.opens('Processes')
      await ann.follows(title)
      await ann.page.getByText('Change them in this process alone').click()
      await tickOf(ann, 'reviewer', 'ann').check()
      await ann.presses('Assign reviewer')
      await ann.sees('jon, ann', '.facts')
      assert.deepEqual(await reviewers(), ['jon', 'ann'])
    })

    it("opens the writer's own tool on his click alone, and hands in what he saved", async () => {
      const trace = lab.path('the tool ran')
      const editor = lab.file(
        'editor.cjs',
        `const { writeFileSync } = require('node:fs')
        writeFileSync(process.argv.at(-1), 'With actors')
        writeFileSync(${JSON.stringify(trace)}, '')`,
      )
      await tom.page.getByText('Choose a tool').click()
      await tom.page.getByLabel('Application').fill('word processor')
      await tom.page.getByLabel('Program on').fill(process.execPath)
      await tom.page.getByLabel('Arguments before').fill(editor)
      await tom.presses('Save the tool')
      await tom.sees('Open word processor')
      assert.equal(existsSync(trace), false)
      await tom.presses('Open word processor')
      await eventually('the tool to run', () => existsSync(trace))
      await tom.presses('Done')

      await jon.sees('scenario, version 2')
      assert.equal(String(await jon.downloads('scenario.bin')), 'With actors')
      await jon.handsIn('comments', 'comments.txt', Buffer.from('Good'))
      await jon.presses('Done')
      await jon.sees('Done: Review scenario. The process is complete.')
      await ann.sees('complete', '.heading')
      assert.equal(String(await ann.downloads('comments.txt')), 'Good')
    })
  })

  describe("baselining a model on every object modeler's approval", () => {
    const task = 'Approve object model'
    const status = () => jon.peer.json('workflow', 'status', 'Baseline 1')

    it('starts from a terminal, and takes one approval while the other modeler is off', async () => {
      await ann.peer.json('workflow', 'define', example('baseline'))
      await ann.peer.json('workflow', 'assign', 'architect', 'ann')
      await ann.peer.json('workflow', 'assign', 'object modeler', 'tom', 'jon')
      await tom.goesOff()
      await ann.peer.json('workflow', 'start', 'Baseline object model', '--title', 'Baseline 1')
      await ann.opens('Agenda')
      await ann.item('Draft object model').waitFor()
      await ann.peer.json('done', 'Draft object model', lab.file('model.txt', 'class Order'))

      assert.equal(String(await jon.downloads('model.txt')), 'class Order')
      await jon.presses('Approve')
      await jon.sees(`Approved: ${task}.`)
      await ann.opens('Processes')
      await ann.follows('Baseline 1')
      await boxOf(ann, task).getByText('Approved by jon. Waits for tom (away)').click()
      assert.equal((await status()).status, 'active')
    })

    it('grows a tree of deliberation from two peers', async () => {
      const add = async (desk: Desk, reply: string, text: string) => {
        await desk.presses(reply)
        await desk.page.keyboard.insertText(text)
        await desk.page.keyboard.press('Enter')
        for (const reader of [ann, jon]) await reader.sees(text, '.notes')
      }
      await ann.page.getByLabel('A new issue').fill(`One class? ${markup}`)
      await ann.presses('Raise it')
      await jon.opens('Processes')
      await jon.follows('Baseline 1')
      await boxOf(jon, task).getByText('1 issue').click()
      await add(jon, 'Offer a position', 'Split it')
      await add(jon, 'Argue against', 'It is small')
      await add(ann, 'Decide', 'It will grow')
      await jon.sees('chosen', '.notes')
      const tree = await jon.page.locator('.notes .notes .notes .note > p').allInnerTexts()
      assert.deepEqual(
        tree.map(line => line.trim()),
        ['against It is small', 'decision It will grow'],
      )
      await add(jon, 'Offer a position', 'Keep it')
      await add(ann, 'Decide', 'On second thoughts')
      await jon.sees('superseded decision', '.notes')
    })

    it('shows roles and stand-ins at a peer that did not start the process', async () => {
      await ann.peer.client.call('workflow-stand-in', { for: 'tom', by: 'ann' })
      await jon.opens('Rooms')
      const row = jon.page.getByRole('row', { name: /^tom/ })
      await row.getByText('object modeler (Baseline object model)').waitFor()
      await row.getByText('ann (Baseline 1)').waitFor()
      await assertAccessible(jon.page)
      await ann.peer.client.call('workflow-stand-in', { for: 'tom', by: null })
      await row.getByText('ann (Baseline 1)').waitFor({ state: 'detached' })
      await jon.opens('Processes')
      await assertAccessible(jon.page)
      await jon.follows('Baseline 1')
    })

    it("completes on the last approval with the starter off, signed by each one's key", async () => {
      await tom.comesBack()
      await tom.opens('Agenda')
      await tom.item(task).getByRole('button', { name: 'Download model.txt' }).waitFor()
      await ann.goesOff()
      await tom.presses('Approve')
      await tom.sees('It is provisional until ann has heard of it. If it stands')
      await jon.sees('complete, provisional', '.heading')
      await assertAccessible(jon.page)
      assert.equal((await status()).final, false)

      const { answers } = (await status()).tasks.at(-1)
      const people = await tom.peer.client.call('workflow-people', {})
      const keyOf = (name: string) => people.find(({ person }) => person === name)!.key
      assert.deepEqual(
        answers.map(({ by, key, verdict }: any) => [by, key, verdict]),
        ['jon', 'tom'].map(name => [name, keyOf(name), 'approve']),
      )
    })
  })

  describe('with too many arrows to draw', () => {
    it('lists the tasks', async () => {
      const row = (letter: string) => `{ ${Array.from({ length: 15 }, (_, at) => letter + at)} }`
      const [first, second] = [row('a'), row('b')]
      const source = `Web be process. Web have ${first}. Web have ${second}. ${first} be task.
        ${second} be task. ${first} precede ${second}. tom be r. Task have (role be r).`
      await tom.peer.client.call('workflow-define', { source })
      await tom.peer.client.call('workflow-start', { process: 'Web', title: 'Tangle' })
      await tom.opens('Processes')
      await tom.follows('Tangle')
      await boxOf(tom, 'b14').click()
      await tom.page.getByRole('heading', { name: 'b14' }).waitFor()
      assert.equal(await tom.page.locator('.task').count(), 30)
      assert.equal(await tom.page.locator('.drawing svg').count(), 0)
    })
  })

  describe('on a phone', () => {
    it('turns the diagram, and orders informal tasks by priority', async () => {
      await jon.page.setViewportSize({ width: 360, height: 700 })
      const fits = async () =>
        assert.equal(await jon.page.evaluate('document.documentElement.scrollWidth'), 360)
      await eventually('the diagram to turn', async () => {
        const [draft, approve] = await jon.page.locator('.task').all()
        return (await draft!.boundingBox())!.y < (await approve!.boundingBox())!.y
      })
      await fits()
      await jon.opens('Agenda')
      for (const [task, priority] of Object.entries({ Tidy: 'low', [markup]: 'urgent' })) {
        await jon.page.getByLabel('What to do').fill(task)
        await jon.page.getByLabel('Priority').selectOption(priority)
        await jon.presses('Add the task')
        await jon.item(task).waitFor()
      }
      assert.deepEqual(await jon.page.locator('article h2').allTextContents(), [markup, 'Tidy'])
      await fits()
      const plan = async (day: string) => {
        await jon.presses('Plan', jon.item('Tidy'))
        await jon.item('Tidy').getByLabel('Due').fill(day)
        await jon.presses('Save the plan')
        await jon
          .item('Tidy')
          .locator('.badge', { hasText: 'due' })
          .waitFor({ state: day ? 'visible' : 'detached' })
      }
      await plan('2090-01-31')
      await plan('')
      await jon.sees('low priority', 'article')
      await jon.presses('Done', jon.item('Tidy'))
      await jon.item('Tidy').waitFor({ state: 'detached' })
    })
  })
})
