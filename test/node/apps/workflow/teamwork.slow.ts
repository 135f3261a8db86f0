import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { valueFact } from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { guardOf } from '../../../../agents/apps/workflow/formats/tacl/live.ts'
import { repertoires } from '../../../../node/apps/workflow/calls/repertoires.ts'
import { liveFacts } from '../../../../node/apps/workflow/views/facts.ts'
import { outcomeText } from '../../../../node/apps/workflow/wording.ts'
import { hour, minute } from '../../../../node/limits.ts'
import { Maps } from '../../../../node/platform/store/maps.ts'
import { example, file, useTeams } from './team.ts'

const [write, review] = ['Write scenario', 'Review scenario']
const writing = example('write-and-review')
const signing = (name: string) => `${name} be process. ${name} have "Sign ${name}".
  "Sign ${name}" be task. "Sign ${name}" have { role be signer, approval be any }.`

describe('answers among people who are apart', () => {
  const team = useTeams()

  it('are provisional while the starter is off, and keep their files when voided', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    const instance = await ann.start(writing, { writer: ['tom'], reviewer: ['jon'] })
    ann.leave()
    await tom.answer('done', write, { files: [file('scenario.md', 'text')] })
    const receipt = await jon.answer('done', review, { files: [file('notes.txt', 'good')] })
    assert.deepEqual([receipt.status, receipt.final], ['complete', false])
    assert.match(
      outcomeText('done', receipt),
      /provisional until ann has heard of it. If it stands/,
    )
    assert.deepEqual((await tom.call('agenda')).provisional[0].finalAfter, ['ann'])
    const { needs } = await tom.call('agenda-explain', { instance, task: review })
    assert.match(needs.join(), /can still be voided/)
    await assert.rejects(tom.call('workflow-forget', { instance }), /not final. It waits for ann/)

    const forbidden = guardOf(liveFacts(tom.workflow))
    for (const name of ['Object modeling', review, instance])
      assert.ok(
        forbidden(valueFact(name, 'status', 'cancelled')),
        `a status can be told of ${name}`,
      )

    for (const person of [tom, jon]) person.leave()
    await ann.comeBack()
    await ann.call('workflow-assign', { role: 'writer', people: ['ann'] })
    for (const person of [tom, jon]) await person.comeBack()
    const { progress, final, deliverables } = await tom.status(instance)
    assert.deepEqual([progress.complete, final], [0, true])
    assert.match(deliverables[0].void, /not a holder/)
    for (const person of [ann, tom]) assert.equal(await person.read(instance, 'scenario'), 'text')
    assert.match((await tom.call('agenda')).alerts[0].text, /^Your answer did not count: Write/)
  })

  it('let a rejection win, though the starter hears of the approval first', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    const instance = await ann.start(signing('A'), { signer: ['tom', 'jon'] })
    jon.leave()
    await tom.answer('approve', 'Sign A')
    const standing = async person => {
      const { status, final, finalAfter } = await person.status(instance)
      return [status, final, ...finalAfter]
    }
    assert.deepEqual(await standing(ann), ['complete', false, 'jon'])
    for (const person of [ann, tom]) person.leave()
    await jon.comeBack()
    await jon.answer('reject', 'Sign A', { reason: 'No.' })
    for (const person of [ann, tom]) await person.comeBack()
    for (const person of [ann, tom, jon])
      assert.deepEqual(await standing(person), ['rejected', true])
  })

  it('become final by themselves once all have heard, or when the starter says so', async () => {
    const { ann, tom, jon } = await team('ann', 'tom', 'jon')
    const first = await ann.start(signing('A'), { signer: ['tom', 'jon'] })
    assert.equal((await tom.call('agenda-approve', { item: 'Sign A' })).final, false)
    await tom.world.run(1000)
    assert.equal((await tom.status(first)).final, true)
    const instance = await ann.start(signing('A'), {})
    jon.leave()
    await tom.answer('approve', 'Sign A')
    await assert.rejects(tom.call('workflow-finalize', { instance }), /Only ann/)
    assert.equal((await ann.call('workflow-finalize', { instance })).final, true)
  })
})

describe('roles', () => {
  const team = useTeams()
  const holders = async (person, instance) => (await person.status(instance)).roles[0].people

  it('belong to their definition, and change in the running processes that are named', async () => {
    const { ann } = await team('ann', 'tom', 'jon')
    const one = await ann.start(signing('A'), { signer: ['tom'] }, { title: 'One' })
    const two = await ann.start(signing('A'), {}, { title: 'Two' })
    const other = await ann.start(`${signing('B')} jon be signer.`, {})
    const assign = (input, name: any = 'workflow-assign') =>
      ann.call(name, { role: 'signer', people: ['ann'], ...input })
    const all = async () =>
      (await Promise.all([one, two, other].map(it => holders(ann, it)))).flat()
    await assert.rejects(assign({}), /signer is a role of A and B/)
    const { changes } = await assign({ process: 'a' }, 'workflow-assign-preview')
    assert.deepEqual(changes.map(it => it.title).sort(), ['One', 'Two'])
    assert.deepEqual(await all(), ['tom', 'tom', 'jon'])
    await assign({ instance: 'Two', people: ['jon'] })
    assert.deepEqual(await all(), ['tom', 'jon', 'jon'])
    assert.deepEqual((await ann.call('workflow-definitions'))[0].holders[0].people, ['tom'])
    await assign({ process: 'A', running: [one] })
    assert.deepEqual(await all(), ['ann', 'jon', 'jon'])
  })

  it('that 0.2.0 shared among definitions go on in each, and part at the first change', async () => {
    const { ann, tom } = await team('ann', 'tom')
    await ann.call('workflow-define', { source: `${signing('A')} ${signing('B')}` })
    const { definitions } = ann.workflow.repository
    for (const { roles: _, ...old } of definitions.all())
      definitions.putting(old.definition.name, old)()
    const shared = { name: 'Signer', people: [tom.key], unknown: [] }
    new Maps(ann.peer.core.store, 'workflow-roles').put('', 'signer', shared)
    await ann.call('workflow-assign', { role: 'signer', people: ['ann'], process: 'A' })
    const views = await ann.call('workflow-definitions')
    assert.deepEqual(
      views.map(it => it.holders[0].people),
      [['ann'], ['tom']],
    )
  })
})

describe('a stand-in', () => {
  const team = useTeams()
  const row = async (at, name) => (await at.call('workflow-people')).find(it => it.person === name)

  it('gets new work from a starter who never met the one who is away', async () => {
    const { ann, jon, eve } = await team('ann', 'jon', 'eve')
    ann.leave()
    await jon.call('workflow-stand-in', { by: 'eve' })
    await jon.settle()
    jon.leave()
    await ann.comeBack()
    const instance = await ann.start(signing('A'), { signer: ['jon'] })
    const { roles, standIns } = await row(eve, 'jon')
    assert.deepEqual([roles, standIns], [['signer'], [{ by: 'eve', running: ['A'], inNew: true }]])
    await eve.answer('approve', 'Sign A')
    const { status, final } = await eve.status(instance)
    assert.deepEqual([status, final], ['complete', true])
  })

  it('ends in a process whose starter had not heard of the withdrawal', async () => {
    const { ann, jon, eve } = await team('ann', 'jon', 'eve')
    await jon.call('workflow-stand-in', { by: 'eve' })
    await jon.settle()
    for (const person of [ann, eve]) person.leave()
    await jon.call('workflow-stand-in', { by: null })
    jon.leave()
    for (const person of [ann, eve]) await person.comeBack()
    await ann.start(signing('A'), { signer: ['jon'] })
    assert.deepEqual(await eve.ready(), ['Sign A'])
    await jon.comeBack()
    assert.deepEqual([await eve.ready(), (await row(ann, 'jon')).standIn], [[], undefined])
  })

  it('is listed only where it has an effect', async () => {
    const { ann, tom } = await team('ann', 'tom', 'jon')
    await ann.start(signing('A'), { signer: ['jon', 'tom'] })
    await tom.call('workflow-stand-in', { for: 'jon', by: 'tom' })
    assert.equal((await row(tom, 'jon')).standIn, undefined)
    await ann.call('workflow-stand-in', { for: 'jon', by: 'ann' })
    await ann.settle()
    assert.deepEqual((await row(tom, 'jon')).standIns, [
      { by: 'ann', running: ['A'], inNew: false },
    ])
  })

  it('that was named in 0.2.0 is made known at the next start', async () => {
    const { ann, jon, eve } = await team('ann', 'jon', 'eve')
    new Maps(jon.peer.core.store, 'workflow-stand-in').put('', jon.key, eve.key)
    await jon.settle()
    jon.leave()
    await jon.comeBack()
    assert.equal((await row(ann, 'jon')).standIn, 'eve')
  })
})

describe('the notify command', () => {
  const team = useTeams(/The notify command: .* failed \(3\)/)

  /** It notes its arguments and input, and fails while there is a file `down`. */
  async function notified(person) {
    const [record, down] = ['.alerts', '.down'].map(ending => person.home + ending)
    const script = `if (fs.existsSync(${JSON.stringify(down)})) process.exit(3)
      const call = { args: process.argv.slice(1), alert: JSON.parse(fs.readFileSync(0, 'utf8')) }
      fs.appendFileSync(${JSON.stringify(record)}, JSON.stringify(call) + '\\n')`
    const args = ['-e', script, '{}', 'a{}']
    await person.call('profile-notify', { command: process.execPath, args })
    const calls = () =>
      existsSync(record)
        ? readFileSync(record, 'utf8')
            .trim()
            .split('\n')
            .map(it => JSON.parse(it))
        : []
    return { down, calls, kinds: () => calls().map(it => it.alert.kind) }
  }

  it('gets new work and both reminders once each, with what others wrote as data', async () => {
    const { ann, tom, world } = await team('ann', 'tom')
    const { calls, kinds } = await notified(tom)
    const title = '$(id) `id`; "x"\n-f'
    const source = `${signing('A')} "Sign A" have (due be "4 hours").`
    await ann.start(source, { signer: ['tom'] }, { title })
    const [{ args, alert }] = calls()
    assert.deepEqual(args, ['New work: Sign A ($(id) `id`; "x" -f)', 'a{}'])
    assert.equal(alert.title, title)
    tom.leave()
    await tom.comeBack()
    await world.run(100 * minute)
    assert.deepEqual(kinds(), ['arrived'])
    await world.run(hour)
    assert.deepEqual(kinds(), ['arrived', 'due-soon'])
    await world.run(2 * hour)
    assert.deepEqual(kinds(), ['arrived', 'due-soon', 'overdue'])
    await tom.answer('approve', 'Sign A')
    assert.deepEqual((await tom.call('agenda')).alerts, [])
  })

  it('shows its failure, and is tried again', async () => {
    const { ann, world } = await team('ann')
    const { down, kinds } = await notified(ann)
    writeFileSync(down, '')
    await ann.start(signing('A'), { signer: ['ann'] })
    assert.match((await ann.call('profile-notifier')).notifier.failure, /failed \(3\)/)
    rmSync(down)
    await world.run(2 * minute)
    assert.deepEqual(
      [kinds(), (await ann.call('profile-notifier')).notifier.failure],
      [['arrived'], undefined],
    )
  })

  it('can be neither set nor read by mail', async () => {
    const { ann, tom } = await team('ann', 'tom')
    await notified(ann)
    const calls = Object.values(repertoires).flatMap(Object.keys)
    assert.deepEqual(
      calls.filter(name => /notif|alert/i.test(name)),
      [],
    )
    assert.ok(!JSON.stringify(await ann.call('profile')).includes(process.execPath))
    assert.deepEqual(await tom.call('profile-notifier'), { notifier: undefined })
  })
})
