import assert from 'node:assert/strict'
import { writeStatements } from '../../../../agents/apps/workflow/formats/tacl/writer.ts'
import { readPiece } from '../../../../node/apps/workflow/files/replication.ts'
import { liveFacts } from '../../../../node/apps/workflow/views/facts.ts'
import { voidTexts } from '../../../../node/apps/workflow/wording.ts'
import { day, minute } from '../../../../node/limits.ts'
import { example, file, useTeams } from './team.ts'

const [write, review] = ['Write scenario', 'Review scenario']
const [draft, approve] = ['Draft object model', 'Approve object model']
const writing = { writer: ['tom'], reviewer: ['jon'] }
const modeling = { architect: ['ann'], 'object modeler': ['tom', 'jon'] }

describe('a workflow among people who come and go', () => {
  const team = useTeams(/^tom has gone back in time/)

  async function baselining(...others: string[]) {
    const people = await team('ann', 'tom', 'jon', ...others)
    const { ann } = people
    const instance = await ann.start(example('baseline'), modeling)
    const actor = async () => (await ann.status(instance)).roles.find(it => it.role !== 'architect')
    const drafted = (text = 'one') =>
      ann.answer('done', draft, { files: [file('model.uml', text)] })
    return { ...people, instance, actor, drafted } as any
  }

  it('passes a scenario from its writer to its reviewer, and back with the reason', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    const instance = await ann.start(example('write-and-review'), writing)
    assert.deepEqual(await tom.ready(), [write])
    assert.deepEqual((await jon.call('agenda')).rooms[0], {
      room: 'Analysis',
      ready: 0,
      waiting: 1,
    })

    await tom.answer('done', write, { files: [file('scenario.md', 'first')] })
    assert.equal(await jon.read(instance, 'scenario'), 'first')
    await jon.answer('reject', review, { reason: 'It has no ending.' })
    const [again] = await tom.items()
    assert.deepEqual([again.round, again.sentBack.reason], [2, 'It has no ending.'])
    assert.deepEqual(await jon.ready(), [])

    await tom.answer('done', write, { files: [file('scenario.md', 'second')] })
    await jon.answer('done', review, { files: [file('notes.txt', 'good')] })
    const { status, deliverables, behind, roles } = await ann.status(instance)
    assert.deepEqual([status, behind], ['complete', []])
    assert.deepEqual(
      deliverables.map(it => `${it.deliverable} ${it.version} ${it.current}`),
      ['scenario 1 false', 'scenario 2 true', 'comments 1 true'],
    )
    assert.equal(await ann.read(instance, 'scenario', 1), 'first')
    for (const { actor } of roles) assert.equal(await ann.peer.resultOf(actor), 'complete')
  })

  it('sends one actor from modeler to modeler, until all have approved', async () => {
    const { ann, tom, jon, instance, actor, drafted, world } = await baselining()
    await drafted()
    const { awaited } = (await ann.status(instance)).tasks[1]
    assert.deepEqual(
      awaited.map(it => it.reached),
      [true, true],
    )
    const name = (await actor()).actor
    const told = tom.peer.eventsOf('PersonalAgent@tom')
    assert.deepEqual(told, [{ instance, task: approve, round: 1 }])
    assert.deepEqual(world.hostsOf(name), ['jon'])
    await jon.answer('approve', approve)
    assert.deepEqual(world.hostsOf(name), ['tom'])
    assert.deepEqual((await ann.status(instance)).waitingFor, ['tom'])
    assert.equal((await tom.answer('approve', approve)).status, 'complete')
    assert.equal(await ann.peer.resultOf(name), 'complete')
    assert.equal(await jon.read(instance, 'baseline'), 'one')
  })

  it('goes on to its end while the starter is off', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    const instance = await ann.start(example('write-and-review'), writing)
    ann.leave()
    await tom.answer('done', write, { files: [file('scenario.md', 'text')] })
    await jon.answer('done', review, { files: [file('notes.txt', 'good')] })
    const { status, behind } = await tom.status(instance)
    assert.deepEqual([status, behind], ['complete', ['ann']])
    await ann.comeBack()
    assert.equal(await ann.read(instance, 'comments'), 'good')
  })

  it('keeps work that was done alone, and hands it on through a third person', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    jon.leave()
    const instance = await ann.start(example('write-and-review'), writing)
    ann.leave()
    const large = Buffer.alloc(2_500_000, 'scene ')
    await tom.answer('done', write, { files: [file('scenario.md', large)] })
    tom.leave()
    await tom.comeBack()
    await ann.comeBack()
    tom.leave()
    await jon.comeBack()
    assert.deepEqual(await jon.ready(), [review])
    assert.equal(await jon.read(instance, 'scenario'), String(large))
  })

  it('waits six weeks for one approver, without holding up the other', async () => {
    const { ann, tom, jon, instance, drafted, world, actor } = await baselining()
    tom.leave()
    await drafted()
    const before = (await actor()).actor
    await jon.answer('approve', approve)
    assert.deepEqual(world.hostsOf(before), ['ann'])
    jon.leave()
    await world.run(42 * day)
    await tom.comeBack()
    assert.deepEqual(world.hostsOf(before), ['tom'])
    await tom.answer('approve', approve)
    assert.equal((await ann.status(instance)).status, 'complete')
    await jon.comeBack()
    assert.equal((await jon.status(instance)).status, 'complete')
  })

  it('is carried by the actors alone when the communication agents stand still', async () => {
    const { ann, tom, jon, instance, drafted } = await baselining()
    for (const { peer } of [ann, tom, jon])
      await peer.order(`CommunicationAgent@${peer.name}`, 'suspend')
    await drafted()
    await jon.answer('approve', approve)
    await tom.answer('approve', approve)
    assert.equal((await ann.status(instance)).status, 'complete')
  })

  it('replaces an actor that was killed', async () => {
    const { ann, actor, drafted, world } = await baselining()
    const first = (await actor()).actor
    await ann.peer.order(first, 'kill')
    await drafted()
    const second = (await actor()).actor
    assert.notEqual(second, first)
    assert.deepEqual(world.hostsOf(second), ['jon'])
  })

  it('replaces an actor that is shut in with a laptop, once another person needs it', async () => {
    const { ann, jon, eve, instance, actor, drafted, world } = await baselining('eve')
    await drafted()
    const first = (await actor()).actor
    jon.leave()
    await world.run(20 * minute)
    assert.equal((await actor()).actor, first)
    await ann.call('workflow-assign', { role: 'object modeler', people: ['jon', 'eve'] })
    await ann.settle()
    assert.deepEqual(await eve.ready(), [approve])
    await world.run(6 * minute)
    assert.equal((await ann.status(instance)).tasks[1].awaited[1].reached, true)
    await jon.comeBack()
    assert.equal(await ann.peer.resultOf(first), 'dismissed')
  })

  it('follows a change of role with the same actor', async () => {
    const { ann, tom, jon, eve, instance, actor, drafted, world } = await baselining('eve')
    await drafted()
    await tom.answer('approve', approve)
    const name = (await actor()).actor
    await ann.call('workflow-assign', { role: 'Object Modeler', people: ['Tom', 'Eve'] })
    await ann.settle()
    assert.deepEqual([await jon.ready(), world.hostsOf(name)], [[], ['eve']])
    await eve.answer('approve', approve)
    assert.equal((await ann.status(instance)).status, 'complete')
  })

  it('lets a stand-in sign as themself, also in a process that starts later', async () => {
    const { ann, tom, jon, eve, instance, drafted } = await baselining('eve')
    await jon.call('workflow-stand-in', { by: 'eve' })
    await jon.settle()
    const later = (await ann.call('workflow-start', { process: 'baseline object model' })).instance
    await ann.settle()
    assert.deepEqual((await ann.status(later)).standIns, [{ for: 'jon', by: 'eve' }])
    await ann.call('workflow-cancel', { instance: later })
    jon.leave()
    await drafted()
    await eve.answer('approve', approve)
    await tom.answer('approve', approve)
    const { status, tasks } = await ann.status(instance)
    const { by, key, for: absent } = tasks[1].answers[0]
    assert.deepEqual([status, by, key, absent], ['complete', 'eve', eve.key, 'jon'])
    const approvers = writeStatements(liveFacts(ann.workflow).facts).match(/approver be \w+/g)
    assert.deepEqual(approvers, ['approver be eve', 'approver be tom'])
  })

  it('voids an approval that was given, out of reach, to a version since replaced', async () => {
    const { ann, tom, jon, instance, drafted, world } = await baselining()
    await drafted('one')
    jon.leave()
    await tom.answer('reject', approve, { reason: 'No.' })
    await drafted('two')
    await tom.answer('approve', approve)
    for (const person of [ann, tom]) person.leave()
    await jon.comeBack()
    assert.deepEqual((await jon.answer('approve', approve)).away, ['ann', 'tom'])
    await world.run(10 * day)
    await ann.comeBack()
    assert.deepEqual((await ann.status(instance)).waitingFor, ['jon'])
    await ann.call('workflow-stand-in', { for: 'tom', by: 'ann' })
    await ann.settle()
    const agenda = await jon.call('agenda')
    assert.equal(agenda.items[0].inputs[0].version, 2)
    assert.match(agenda.notices[0].void, /round 1, and the task is in round 2/)
    assert.match(voidTexts(agenda).join(), /did not count: "jon approved Approve object model." It/)
    await world.run(8 * day)
    assert.deepEqual(voidTexts(await jon.call('agenda')), [])
  })

  it('gives no more files to one who has lost the role, until they have it again', async () => {
    const { ann, tom, jon, instance, drafted } = await baselining()
    const assign = (...people) => ann.call('workflow-assign', { role: 'object modeler', people })
    await assign('tom')
    await drafted('secret')
    assert.equal(await tom.read(instance, 'object model'), 'secret')
    await assert.rejects(jon.read(instance, 'object model'), /no role in .* any more/)
    const [{ hash }] = (await jon.status(instance)).deliverables
    const asked = jon.peer.core.calls.call(tom.key, readPiece, { instance, hash, offset: 0 })
    await assert.rejects(jon.world.awaiting(asked), /no such file for you/)
    await assign('tom', 'jon')
    await ann.settle()
    assert.equal(await jon.read(instance, 'object model'), 'secret')
  })

  it('keeps what was assigned when a file is defined again with the same holders', async () => {
    const { ann } = await team('ann', 'tom', 'jon')
    const source = `${example('write-and-review')} tom be writer. jon be reviewer.`
    const instance = await ann.start(source, { writer: ['ann'], reviewer: ['ann'] })
    await ann.call('workflow-define', { source: source.replace('jon be', 'tom be') })
    const { roles } = await ann.status(instance)
    assert.deepEqual(
      roles.map(it => it.people),
      [['ann'], ['tom']],
    )
  })

  it('brings a peer that was restored from a backup up to date', async () => {
    const { tom, instance, drafted } = await baselining()
    const backup = tom.peer.backUp()
    await drafted()
    await tom.answer('approve', approve)
    tom.peer.replaceDisk(backup)
    await tom.comeBack()
    assert.deepEqual((await tom.status(instance)).waitingFor, ['jon'])
  })
})
