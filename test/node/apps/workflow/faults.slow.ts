import assert from 'node:assert/strict'
import { workflowLimits } from '../../../../node/apps/workflow/limits.ts'
import { minute } from '../../../../node/limits.ts'
import { Random } from '../../../simulation/world/random.ts'
import { example, file, useTeams } from './team.ts'

const draft = 'Draft object model'
const modeling = { architect: ['ann'], 'object modeler': ['tom', 'jon'] }
const seeds = Number(process.env.WORKFLOW_SEEDS ?? 4)

describe('a workflow under faults', () => {
  const team = useTeams()

  it('tells someone who dropped out while the news was on its way, as soon as they are back', async () => {
    const { ann, tom, world } = await team('ann', 'tom')
    const instance = await ann.start(example('baseline'), {
      ...modeling,
      'object modeler': ['tom'],
    })
    await ann.call('workflow-cancel', { instance })
    await world.until(() => ann.peer.stateOf('CommunicationAgent@ann').sent.size > 0)
    tom.leave()
    await world.run(2 * minute)
    await tom.comeBack()
    assert.equal((await tom.status(instance)).status, 'cancelled')
  })

  it('brings a newcomer a log that takes several parcels', async () => {
    const { ann, eve } = await team('ann', 'tom', 'jon', 'eve')
    const instance = await ann.start(example('baseline'), modeling)
    const text = 'é'.repeat(workflowLimits.textChars)
    const count = Math.ceil(workflowLimits.parcelBytes / Buffer.byteLength(text)) + 1
    const { records } = ann.workflow
    for (let left = count; left > 0; left--) {
      const note = { kind: 'note', noteKind: 'issue', task: draft, text } as const
      records.add(records.sign(records.get(instance), note))
    }
    await ann.call('workflow-assign', { role: 'architect', people: ['eve'] })
    await ann.settle()
    assert.deepEqual(await eve.ready(), [draft])
    assert.equal((await eve.call('workflow-notes', { instance })).length, count)
  })

  for (let seed = 1; seed <= seeds; seed++) {
    it(`loses no answer, and ends alike everywhere, whoever crashes when (seed ${seed})`, async () => {
      const { world, ann, tom, jon } = await team('ann', 'tom', 'jon')
      const people = [ann, tom, jon]
      const random = new Random(seed)
      const instance = await ann.start(example('baseline'), modeling)
      let answers = 0
      async function work(person, mayReject: boolean) {
        const item = (await person.items()).find(it => it.status === 'ready')
        if (!item?.inputs.every(input => input.here)) return
        const verdict = item.kind === 'work' ? 'done' : mayReject ? 'reject' : 'approve'
        const files = verdict === 'done' ? [file('model', `version ${answers}`)] : []
        await person.call(`agenda-${verdict}`, { item: item.item, files, reason: 'Again.' })
        answers++
      }
      for (let step = 0; step < 40; step++) {
        const person = random.pick(people)
        if (!person.peer.isUp) person.peer.start()
        else if (random.chance(0.4)) person.leave()
        else await work(person, random.chance(0.7))
        await world.run(random.pick([0, 3, 10, 30, 100, 40_000]))
      }
      for (const { peer } of people) if (!peer.isUp) peer.start()
      for (let round = 0; round < 3; round++) {
        for (const person of people) {
          await world.run(minute)
          await work(person, false)
        }
      }
      await world.run(minute)
      const views = []
      for (const person of people) views.push(await person.status(instance))
      for (const { status, history, deliverables, behind } of views) {
        assert.deepEqual([status, behind, history.length], ['complete', [], answers + 1])
        assert.deepEqual(history, views[0].history)
        assert.ok(deliverables.every(version => version.here))
      }
      const actors = [...ann.workflow.records.get(instance)!.actors.values()].flat()
      assert.deepEqual(
        actors.flatMap(actor => world.hostsOf(actor)),
        [],
      )
    })
  }
})
