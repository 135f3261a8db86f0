import assert from 'node:assert/strict'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { workflowLimits } from '../../../../node/apps/workflow/limits.ts'
import { eventually } from '../../../end-to-end/processes.ts'
import { example, file, useTeams } from './team.ts'

const [write, review] = ['Write scenario', 'Review scenario']

/** Asks one thing, after a round trip if it is told of a peer. */
class Asker extends RootAgent<any> {
  start(args) {
    this.state = args
    this.go(args.via ?? this.here.name, 'turn')
  }
  turn() {
    this.go(this.home.name, 'put')
  }
  async put() {
    const { to, content, service } = this.state
    if (to) return this.ask(to, content, 'heard')
    const [name, method, ...args] = service
    this.finish(
      await this.use(name)
        [method](...args)
        .catch(error => error.message),
    )
  }
  heard({ performative, content }) {
    this.finish(performative === 'inform' ? content : content.reason)
  }
}

describe('the workflow agents', () => {
  const team = useTeams(/may use this service|changed after it was signed|its route includes jon/)

  async function writing(source = example('write-and-review')) {
    const people = await team('tom', 'jon', 'eve')
    const instance = await people.tom.start(source, { writer: ['tom'], reviewer: ['jon'] })
    const written = (text = 'text') =>
      people.tom.answer('done', write, { files: [file('scenario.md', text)] })
    return { ...people, instance, written }
  }

  it('sign only for the person at their own peer, and tell no traveller', async () => {
    const { tom, jon, instance } = await writing()
    const asked = (person, args) => person.peer.resultOf(person.peer.launch(Asker, args))
    const cancel = {
      to: 'WorkflowAgent@tom',
      content: { call: 'terminateProcessInstance', instance },
    }
    const look = { to: 'WorkflowAgent@tom', content: { call: 'getProcessInstance', instance } }
    assert.match(await asked(tom, cancel), /Only the person at tom may/)
    assert.equal((await asked(tom, look)).status, 'active')
    assert.match(await asked(tom, { ...look, via: 'jon' }), /its route includes jon\./)
    assert.match(await asked(jon, look), /is a member at tom/)
    assert.match(await asked(tom, { service: ['workflow', 'appointments'] }), /built-in/)
    assert.equal(
      await asked(tom, { service: ['workflow-actors', 'pack', instance, 'jon'] }),
      undefined,
    )
    const answers = jon.peer.tell('PersonalAgent@tom', { call: 'addTask', task: 'x' })
    await jon.settle()
    assert.equal(answers[0].content.code, 'forbidden')
    await assert.rejects(jon.call('workflow-cancel', { instance }), /Only tom, who started/)
  })

  it('refuse an act that was changed on the way, and show an outsider nothing', async () => {
    const { tom, jon, eve, instance, written } = await writing()
    jon.leave()
    await written()
    const bulletin = tom.workflow.exchange.bulletinFor(instance, eve.key)
    const acts = bulletin.acts.map(act => {
      const bytes = Buffer.from(act.bytes)
      const at = bytes.indexOf('scenario.md')
      return { ...act, bytes: at < 0 ? bytes : bytes.fill('x', at, at + 1) }
    })
    assert.throws(
      () => eve.workflow.exchange.answerTo({ ...bulletin, acts }, tom.key),
      /changed after/,
    )
    assert.equal(eve.peer.core.audit.counts.tampering, 1)
    const empty = { instance, acts: [], holds: [] }
    assert.deepEqual(tom.workflow.exchange.answerTo(empty, eve.key), empty)
    assert.deepEqual(await eve.call('workflow-list'), [])
  })

  it('say what is wrong with a definition, a start or an answer', async () => {
    const { tom, jon, instance } = await writing()
    const refuses = (person, name, input, message) =>
      assert.rejects(person.call(name, input), message)
    const source = `${example('baseline')}\n"Approve object model" precede "Draft object model".`
    await refuses(tom, 'workflow-define', { source, file: 'b.tacl' }, /b.tacl: line 2\d.*cycle/)
    await tom.call('workflow-define', { source: `${example('baseline')} Zed be architect.` })
    await refuses(tom, 'workflow-start', { process: 'baseline object model' }, /not members: Zed/)
    await refuses(tom, 'workflow-assign', { role: 'writr', people: [] }, /Choose from: .*writer/)
    await refuses(tom, 'agenda-done', { item: write }, /needs a file for: scenario/)
    await refuses(tom, 'agenda-approve', { item: write }, /not an approval/)
    await refuses(tom, 'agenda-reject', { item: write, reason: 'No.' }, /nothing can be sent back/)
    const huge = file('a.bin', Buffer.alloc(workflowLimits.fileBytes + 1))
    await refuses(tom, 'agenda-done', { item: write, files: [huge] }, /a.bin is over 32 MiB/)
    await refuses(jon, 'agenda-done', { item: review }, /not ready/)
    await refuses(tom, 'workflow-forget', { instance }, /is running/)
    assert.equal((await tom.status(instance)).history.length, 1)
  })

  it('take no approval of a version that the person may not have seen', async () => {
    const { tom, jon } = await team('tom', 'jon')
    await tom.start(example('baseline'), { architect: ['tom'], 'object modeler': ['tom', 'jon'] })
    const [draft, approve] = ['Draft object model', 'Approve object model']
    await tom.answer('done', draft, { files: [file('m', 'one')] })
    const [seen] = await jon.items()
    await tom.answer('reject', approve, { reason: 'I spotted a slip.' })
    await tom.answer('done', draft, { files: [file('m', 'two')] })
    await assert.rejects(
      jon.call('agenda-approve', { item: seen.item }),
      /what it is about changed/,
    )
    await assert.rejects(jon.call('agenda-approve', { item: approve }), /version 2 .* by its id/)
  })

  it('order an agenda by readiness, priority and due date', async () => {
    const { jon, written } = await writing()
    await jon.call('agenda-add', { task: 'Later', due: '2031-01-01' })
    await jon.call('agenda-add', { task: 'Late', due: '2029-01-01' })
    await jon.call('agenda-add', { task: 'Now', priority: 'urgent' })
    const order = async () => (await jon.items()).map(it => it.task + (it.overdue ? '!' : ''))
    assert.deepEqual(await order(), ['Now', 'Late!', 'Later', review])
    await written()
    assert.deepEqual(await order(), ['Now', 'Late!', review, 'Later'])
    await jon.call('agenda-plan', { item: review, priority: 'high' })
    await jon.call('agenda-done', { item: 'now' })
    assert.deepEqual(await order(), [review, 'Late!', 'Later'])
  })

  it('explain a task, with its open issues, and keep its deliberation', async () => {
    const { tom, jon, instance } = await writing()
    const note = async (person, kind, text, place) => {
      const { note } = await person.call('workflow-note', { instance, kind, text, ...place })
      await person.settle()
      return note
    }
    const issue = await note(tom, 'issue', 'How long?', { task: 'review scenario' })
    const position = await note(jon, 'position', 'A page.', { on: issue })
    await note(jon, 'argument', 'It gets read.', { on: position, stance: 'for' })
    const { why, needs, follows } = await jon.call('agenda-explain', { item: review })
    assert.match(why.join(' '), /second reader.*tom started.*reviewer, held by jon/)
    assert.match(needs.join(' '), /comes from Write scenario \(tom\).*open issue: How long\?/)
    assert.match(follows.join(' '), /completes the process.*back to Write scenario/)
    await assert.rejects(note(jon, 'decision', 'So.', { on: position }), /who raised the issue/)
    await assert.rejects(note(jon, 'position', 'So.', { on: position }), /answers an issue/)
    await note(tom, 'decision', 'Agreed.', { on: position })
    const [{ decided, replies }] = await jon.call('workflow-notes', { instance })
    assert.deepEqual(
      [decided, replies[0].replies.map(it => it.kind)],
      [position, ['argument', 'decision']],
    )
  })

  it("open the profile's tool and no other, with no shell, and take what it saved", async () => {
    const hint = '"word processor" have (executable be "/bin/false").'
    const { tom, jon, instance } = await writing(example('write-and-review') + hint)
    await assert.rejects(tom.call('agenda-open', { item: write }), /no tool for word processor/)
    const script = 'fs.writeFileSync(process.argv[2], process.argv[1])'
    const tool = { command: process.execPath, args: ['-e', script, '$(id); *'] }
    await tom.call('profile-tool', { application: 'Word Processor', ...tool })
    const { files } = await tom.call('agenda-open', { item: write })
    await eventually('the tool to save', async () => readFileSync(files[0]).length > 0)
    await tom.answer('done', write)
    assert.equal(await jon.read(instance, 'scenario'), '$(id); *')
  })

  it('mend a damaged file from another peer, and delete all of a forgotten instance', async () => {
    const { tom, jon, instance, written } = await writing()
    await written()
    await jon.answer('done', review, { files: [file('../c.txt', 'good')] })
    const [{ hash }, { name }] = (await jon.status(instance)).deliverables
    assert.equal(name, 'c.txt')
    const folder = join(jon.home, 'deliverables', instance)
    writeFileSync(join(folder, hash), 'rot')
    await assert.rejects(jon.read(instance, 'scenario'), /damaged/)
    await jon.settle()
    assert.equal(await jon.read(instance, 'scenario'), 'text')
    await jon.call('workflow-forget', { instance })
    await jon.settle()
    assert.deepEqual([await jon.call('workflow-list'), existsSync(folder)], [[], false])
    assert.equal((await tom.call('workflow-list')).length, 1)
  })
})
