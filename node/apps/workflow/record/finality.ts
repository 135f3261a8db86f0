// When an answer can no longer be voided, and which rejection overrules it until then.
import type { PublicKey } from '../../../../crypto/keys.ts'
import { type Act, isAct } from './acts.ts'
import { answerFault } from './answers.ts'
import { awaitedOf, type Run, reopenable, type Task } from './run.ts'

export interface Standing {
  /** A sound rejection of the same task, whose signer had not seen the answer. It comes first. */
  overruledBy?: Act<'answer'>
  /** Of that rejection, if there is one. */
  isFinal: boolean
  /** The holders who may have rejected the task, for all that the log shows. */
  unheard: PublicKey[]
}

/**
 * How the sound answer at `place` stands, with `run` as it is just before it.
 *
 * The order up to an act of the starter never changes. So what is found before the first such act
 * that leaves no holder unheard is found at every peer, whatever acts turn up later.
 */
export function standingOf(run: Run, order: Act[], place: number): Standing {
  const answer = order[place] as Act<'answer'>
  const task = run.tasks.get(answer.deed.task) as Task
  const canLose = answer.deed.verdict !== 'reject' && run.log.hasPresentRules(answer)
  const knowing = new Set([answer.id])
  const standIns = new Map(run.standIns)
  const speaksFor = (signer: PublicKey, holder: PublicKey): boolean =>
    signer === holder || signer === standIns.get(holder)
  let holders = awaitedOf(run, task)
  let unheard = canLose && isOpenToRivals(run, task) ? holders : []
  unheard = unheard.filter(holder => !speaksFor(run.starter, holder))

  for (let at = place; at < order.length; at++) {
    const act = order[at] as Act
    const { by, deed } = act
    if (act.after.some(id => knowing.has(id))) knowing.add(act.id)
    if (knowing.has(act.id)) unheard = unheard.filter(holder => !speaksFor(by, holder))
    else if (canLose && isAct(act, 'answer') && rejects(run, act, task)) {
      const hasRight = holders.includes(act.deed.for) && speaksFor(by, act.deed.for)
      const isFinal = order.findLastIndex(it => it.by === run.starter) >= at
      if (hasRight) return { overruledBy: act, isFinal, unheard: [] }
    }
    if (by !== run.starter) continue
    // Whoever loses the right to answer cannot slip a rejection in before the loss.
    if (deed.kind === 'assign' && deed.role === task.step.role)
      holders = holders.filter(holder => deed.people.includes(holder))
    if (deed.kind === 'stand-in' && deed.by !== standIns.get(deed.for)) standIns.delete(deed.for)
    unheard = unheard.filter(holder => holders.includes(holder))
    if (unheard.length === 0 || deed.kind === 'witness' || deed.kind === 'cancel')
      return { isFinal: true, unheard: [] }
  }
  return { isFinal: false, unheard }
}

/** Whether one holder's answer takes from the others their chance to reject. */
function isOpenToRivals(run: Run, { step }: Task): boolean {
  return step.approval ? step.approval === 'any' : reopenable(run, step).length > 0
}

function rejects(run: Run, act: Act<'answer'>, { step }: Task): boolean {
  const { verdict, task } = act.deed
  return verdict === 'reject' && task === step.name && answerFault(run, act) === undefined
}
