// Which acts count, and what they do. Every peer applies these rules for itself, so neither a
// starter's peer nor a host of an actor agent has to be believed.
import { type Act, isAct } from './acts.ts'
import { answerFault, takeAnswer } from './answers.ts'
import { stepsOf } from './definition.ts'
import { type Standing, standingOf } from './finality.ts'
import type { Log } from './log.ts'
import { inAgreedOrder } from './order.ts'
import { addVersions, advance, end } from './progress.ts'
import { holdsRole, type Note, type Run, type Task } from './run.ts'

export function runOf(log: Log): Run {
  const { start } = log
  const { definition, cast, standIns, files } = start.deed
  const tasks = stepsOf(definition).map((step): [string, Task] => [
    step.name,
    { step, status: 'wait', round: 1, answers: [], reached: new Set() },
  ])
  const run: Run = {
    instance: log.instance,
    log,
    start: start.deed,
    definition,
    starter: start.by,
    status: 'active',
    provisional: new Map(),
    tasks: new Map(tasks),
    cast: new Map(cast.map(({ role, people }) => [role, people])),
    standIns: new Map(standIns.map(it => [it.for, it.by])),
    standInNotices: new Map(standIns.map(it => [it.for, it.notice])),
    actors: new Map(),
    versions: new Map(),
    notes: new Map(),
    history: [{ act: start }],
  }
  addVersions(run, start, files)
  advance(run, start.at)
  replay(run, inAgreedOrder(log.acts))
  keepVoidFiles(run)
  return run
}

function replay(run: Run, order: Act[]): void {
  const takenEarly = new Set<Act>()
  const count = (act: Act, standing?: Standing): void => {
    run.history.push({ act })
    // An answer may rest on any before it.
    if (standing && (!standing.isFinal || run.provisional.size > 0))
      run.provisional.set(act.id, standing.unheard)
    take(run, act)
  }
  for (const [place, act] of order.entries()) {
    if (place === 0 || takenEarly.has(act)) continue
    const fault = faultOf(run, act)
    if (fault !== undefined) {
      run.history.push({ act, fault })
      continue
    }
    const standing = isAct(act, 'answer') ? standingOf(run, order, place) : undefined
    count(standing?.overruledBy ?? act, standing)
    if (!standing?.overruledBy) continue
    takenEarly.add(standing.overruledBy)
    run.history.push({
      act,
      fault: 'The task was rejected at the same time, and a rejection wins.',
    })
  }
}

/** Someone's work is in them. They are numbered last, so the others' numbers do not depend on them. */
function keepVoidFiles(run: Run): void {
  for (const { act, fault } of run.history) {
    if (fault === undefined || !isAct(act, 'answer')) continue
    const step = run.tasks.get(act.deed.task)?.step
    const files = act.deed.files.filter(file => step?.provides.includes(file.deliverable))
    addVersions(run, act, files, step, fault)
  }
}

/** Why an act would not count if it came next. */
export function faultOf(run: Run, act: Act): string | undefined {
  const { by, deed } = act
  if (isAct(act, 'note')) return noteFault(run, act)
  const isStarters = ['assign', 'appoint', 'cancel', 'witness'].includes(deed.kind)
  if (isStarters && by !== run.starter) return 'Only the person who started a process may do that.'
  if (deed.kind === 'witness' || deed.kind === 'receipt') return undefined
  if (run.status !== 'active') return `The process is ${run.status}.`
  if (isAct(act, 'answer')) return answerFault(run, act)
  if ('role' in deed && !run.cast.has(deed.role)) return 'The process has no such role.'
  if (deed.kind !== 'stand-in') return undefined
  if (by === run.starter) return undefined
  if (by !== deed.for) return "Only the starter may name another person's stand-in."
  return holdsRole(run, by) ? undefined : 'The signer has no role to be stood in for.'
}

function noteFault(run: Run, { by, deed }: Act<'note'>): string | undefined {
  const { noteKind, on, task, stance } = deed
  const parent = on === undefined ? undefined : run.notes.get(on)?.act.deed
  if (!run.tasks.has(task)) return 'The process has no such task.'
  if ((noteKind === 'argument') !== (stance !== undefined))
    return 'An argument, and nothing else, is for or against.'
  if (noteKind === 'issue') return on === undefined ? undefined : 'An issue is raised on a task.'
  if (noteKind === 'position')
    return parent?.noteKind === 'issue' ? undefined : 'A position answers an issue.'
  if (parent?.noteKind !== 'position') return 'An argument or a decision is about a position.'
  const raiser = run.notes.get(parent.on ?? '')?.act.by
  if (noteKind === 'argument' || by === raiser || by === run.starter) return undefined
  return 'Only the person who raised the issue, or who started the process, may decide it.'
}

function take(run: Run, act: Act): void {
  const { id, by, at, deed } = act
  switch (deed.kind) {
    case 'answer':
      takeAnswer(run, { ...act, deed })
      return
    case 'receipt':
      for (const { task: name, round } of deed.items) {
        const task = run.tasks.get(name)
        if (task?.round === round) task.reached.add(by)
      }
      return
    case 'assign':
      run.cast.set(deed.role, [...new Set(deed.people)])
      advance(run, at)
      return
    case 'stand-in':
      if (deed.by) run.standIns.set(deed.for, deed.by)
      else run.standIns.delete(deed.for)
      run.standInNotices.set(deed.for, deed.notice)
      return
    case 'appoint':
      run.actors.set(deed.role, [...(run.actors.get(deed.role) ?? []), deed.actor])
      return
    case 'note': {
      const note = { act: { ...act, deed }, replies: [] }
      run.notes.set(id, note)
      const parent = run.notes.get(deed.on ?? '')
      parent?.replies.push(note)
      const issue = run.notes.get(parent?.act.deed.on ?? '')
      if (issue && deed.noteKind === 'decision' && prevails(run, note.act, issue))
        issue.decision = note.act
      return
    }
    case 'cancel':
      end(run, 'cancelled', at)
  }
}

/** The later decision stands, except against one of the starter's that its signer had not seen. */
function prevails({ log, starter }: Run, act: Act<'note'>, { decision }: Note): boolean {
  if (decision?.by !== starter || act.by === starter || !log.hasPresentRules(decision)) return true
  return log.hadSeen(act, decision)
}
