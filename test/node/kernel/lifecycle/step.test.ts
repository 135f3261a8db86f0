import assert from 'node:assert/strict'
import fc from 'fast-check'
import { phaseOf } from '../../../../node/kernel/lifecycle/phase.ts'
import { step } from '../../../../node/kernel/lifecycle/step.ts'
import { newTraveller, travellerSchema } from '../../../../node/kernel/persistence/resident.ts'

const identity = { name: 'Scout5@a', born: 5, processId: '5', exportName: 'default' }
const active: any = { ...newTraveller(identity, 0), epoch: 1, hop: 3, jobs: [], ended: false }
const at = (fields = {}) => ({ born: 5, epoch: 1, hop: 3, peer: 'b', ended: false, ...fields })
const transfer = { id: 1, peer: 'b', position: at({ hop: 4 }) }
const goal = { peer: 'b', method: 'look', timeoutMs: 1000 }

const copies = {
  active,
  leaving: { ...active, transfer },
  held: { ...active, heldSince: 100 },
  ended: { ...active, ended: true },
}

const details = {
  admitted: { position: at(), isThere: false },
  moveOrdered: { peer: 'b' },
  goalSet: { goal },
  failed: { error: 'Oops' },
  finished: { outcome: { result: '1' } },
  offered: { transfer },
  moveFailed: { reason: 'No.' },
  placementRefused: { reason: 'No.' },
  doubted: { since: 50 },
  epochGranted: { position: at({ epoch: 2 }), here: 'a' },
  positionLearned: { position: at({ epoch: 2 }), isHere: false },
}

// The phase that follows each event in each phase. A dash means that it cannot happen there.
const table = `
  event             active   leaving  held    ended
  admitted          active   -        -       -
  loaded            active   leaving  held    ended
  suspended         active   -        -       -
  resumed           active   -        -       -
  killed            active   -        -       -
  moveOrdered       active   -        -       -
  retried           active   -        -       -
  discarded         active   -        -       -
  goalSet           active   -        -       -
  goalReached       active   -        -       -
  moveFailureHeard  active   -        -       -
  failed            active   -        -       -
  succeeded         active   -        -       -
  finished          ended    -        -       -
  offered           leaving  -        -       -
  handedOver        -        gone     -       -
  takenBack         -        active   -       -
  moveFailed        active   -        -       -
  placementRefused  active   -        -       -
  placementRetried  active   leaving  held    ended
  doubted           held     held     held    -
  epochGranted      -        active   active  -
  positionLearned   gone     gone     gone    gone
  replaced          gone     gone     gone    gone
  disowned          gone     gone     gone    gone
  drained           -        -        -       gone`

const [[, ...phases], ...rows] = table
  .trim()
  .split('\n')
  .map(line => line.trim().split(/ +/))

const tell = (agent, kind, fields = {}) => step(agent, { kind, ...details[kind], ...fields })
const nameOf = agent => (agent ? phaseOf(agent).kind : 'gone')
const kindsOf = list => list.map(({ kind }) => kind)

describe("an agent's life", () => {
  for (const [kind, ...expected] of rows) {
    it(`takes ${kind} only in the phases that the table gives`, () => {
      for (const [column, phase] of phases.entries()) {
        const next = () => nameOf(tell(copies[phase], kind).agent)
        if (expected[column] === '-') assert.throws(next, /cannot take the event/, phase)
        else assert.equal(next(), expected[column], phase)
      }
    })
  }

  it('drops a copy for a newer position, unless it owes mail or is the best that is left', () => {
    const cases = [
      ['active', {}, false, 'active'],
      ['active', { hop: 2 }, false, 'active'],
      ['active', { epoch: 0, hop: 9 }, false, 'active'],
      ['active', { hop: 4 }, false, 'gone'],
      ['active', { ended: true }, false, 'gone'],
      ['active', { born: 6, epoch: 0, hop: 0 }, false, 'gone'],
      ['leaving', { hop: 4 }, false, 'gone'],
      ['held', { hop: 5 }, false, 'gone'],
      ['held', { hop: 5 }, true, 'held'],
      ['held', { hop: 5, ended: true }, true, 'gone'],
      ['ended', { born: 6, epoch: 0, hop: 0 }, false, 'ended'],
      ['ended', { ended: true }, false, 'ended'],
      ['ended', { hop: 4 }, false, 'gone'],
      ['ended', { epoch: 2 }, false, 'gone'],
    ] as const
    for (const [phase, fields, isHere, expected] of cases) {
      const { agent } = tell(copies[phase], 'positionLearned', { position: at(fields), isHere })
      assert.equal(nameOf(agent), expected, JSON.stringify([phase, fields, isHere]))
    }
  })

  it('stays in doubt since the earliest time that it was given', () => {
    const since = time => tell(copies.held, 'doubted', { since: time }).agent?.heldSince
    assert.deepEqual([since(50), since(200)], [50, 100])
  })

  it('tells the agent of its own failed move, and takes that up again on a retry', () => {
    const { agent, writes } = tell({ ...active, goal }, 'moveFailed')

    const event = { kind: 'moveFailed', peer: 'b', reason: 'No.' }
    assert.deepEqual([agent?.goal, writes], [undefined, [{ kind: 'queue', event }]])
    assert.deepEqual(tell(agent, 'retried').agent?.goal, goal)
    assert.equal(tell(tell(agent, 'discarded').agent, 'retried').agent?.goal, undefined)
  })

  it("keeps the agent's own goal when an ordered move fails", () => {
    const { agent, writes } = tell({ ...active, goal, detour: 'c' }, 'moveFailed')

    assert.deepEqual([agent?.goal, agent?.detour, kindsOf(writes)], [goal, undefined, ['log']])
  })

  it('ends a child that cannot reach the peer where it must start, and tells its parent', () => {
    const { agent, writes } = tell({ ...active, parent: 'P4@a', hop: 0, detour: 'c' }, 'moveFailed')

    assert.deepEqual(
      [nameOf(agent), kindsOf(writes)],
      ['ended', ['tellParent', 'tellOwner', 'windUp']],
    )
  })
})

describe('any life', () => {
  /** Checks each step of random lives. Each pick chooses among the events that the phase allows. */
  function forEachStep(check: (before, next, memory) => void) {
    const lives = fc.array(fc.nat(), { minLength: 40, maxLength: 80 })
    const live = picks => {
      let agent = active
      const memory = { mail: true, jobs: true, transfers: 0, windUps: 0 }
      for (const pick of picks) {
        const column = phases.indexOf(nameOf(agent)) + 1
        // Most events of a frozen agent remove it, which would make every life short.
        const shunned = pick % 5 === 0 ? ['-'] : ['-', 'gone']
        const allowed = rows.filter(row => !shunned.includes(row[column]))
        const [kind] = allowed[Math.floor(pick / 5) % allowed.length]
        const position = at({ epoch: agent.epoch + 1 })
        const next = tell(Object.freeze(agent), kind, kind === 'admitted' ? {} : { position })
        for (const { kind } of next.actions) {
          if (kind === 'startMail' || kind === 'stopMail') memory.mail = kind === 'startMail'
          if (kind === 'startJobs' || kind === 'abortJobs') memory.jobs = kind === 'startJobs'
        }
        const count = wanted => kindsOf(next.writes).filter(it => it === wanted).length
        memory.transfers += Number(kind === 'offered') - count('closeTransfer')
        memory.windUps += count('windUp')
        check(agent, next, memory)
        if (!next.agent) return
        agent = next.agent
      }
    }
    fc.assert(fc.property(lives, live), { seed: 1, numRuns: 300 })
  }

  it('runs jobs only while active, and sends mail only while active or ended', () => {
    forEachStep((_, { agent }, { mail, jobs }) => {
      const phase = nameOf(agent)
      assert.deepEqual([jobs, mail], [phase === 'active', ['active', 'ended'].includes(phase)])
    })
  })

  it('closes each transfer once, in the store and in memory alike', () => {
    forEachStep((_, { agent, writes, actions }, { transfers }) => {
      assert.equal(transfers, Number(nameOf(agent) === 'leaving'))
      assert.equal(
        kindsOf(writes).includes('closeTransfer'),
        kindsOf(actions).includes('forgetTransfer'),
      )
    })
  })

  it('reports one end, and erases exactly the copies that are gone', () => {
    forEachStep((_, { agent, writes }, { windUps }) => {
      if (agent) assert.equal(windUps, Number(agent.ended))
      assert.equal(kindsOf(writes).includes('erase'), !agent)
    })
  })

  it('changes nothing that travels while it stays frozen', () => {
    const isFrozen = agent => ['leaving', 'held'].includes(nameOf(agent))
    forEachStep((before, { agent }) => {
      if (isFrozen(agent))
        assert.deepEqual(travellerSchema.parse(agent), travellerSchema.parse(before))
    })
  })

  it('is woken whenever it thaws, ends or goes', () => {
    forEachStep((before, { agent, actions }) => {
      const phase = nameOf(agent)
      if (phase !== nameOf(before) && ['active', 'ended', 'gone'].includes(phase))
        assert.ok(kindsOf(actions).includes('wake'))
    })
  })
})
