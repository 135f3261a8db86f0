import { nameKey } from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { shortId } from '../record/acts.ts'
import { awaitedOf, hasPart, inputsOf, type Run, type Task, type Version } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'

/** One answer that a person owes: for themself, or as a stand-in. */
export interface WorkItem {
  /** Made from all that an answer signs, so it names nothing once any of that has changed. */
  id: string
  run: Run
  task: Task
  holder: PublicKey
  inputs: Version[]
}

export function workItemsOf({ host, records }: Workflow): WorkItem[] {
  const me = host.members.self.key
  return records.active().flatMap(run =>
    [...run.tasks.values()].flatMap(task =>
      awaitedOf(run, task)
        .filter(holder => holder === me || run.standIns.get(holder) === me)
        // Where one answer is enough, a holder need not also answer as a stand-in.
        .sort((a, b) => Number(b === me) - Number(a === me))
        .slice(0, task.step.approval === 'all' ? undefined : 1)
        .map(holder => workItem(run, task, holder)),
    ),
  )
}

function workItem(run: Run, task: Task, holder: PublicKey): WorkItem {
  const inputs = inputsOf(run, task.step)
  const versions = inputs.map(({ deliverable, hash }) => [deliverable, hash])
  const about = [run.log.start.id, task.step.name, task.round, holder, versions]
  return { id: shortId('w', hashOf(JSON.stringify(about))), run, task, holder, inputs }
}

/** By its id, or by its task's name. */
export function workItemNamed(workflow: Workflow, given: string): WorkItem {
  const key = nameKey(given)
  const fitting = workItemsOf(workflow).filter(
    ({ id, task }) => id === key || nameKey(task.step.name) === key,
  )
  const ready = fitting.filter(({ task }) => task.status === 'ready')
  const [item, ...others] = ready.length > 0 ? ready : fitting
  if (item && others.length === 0) return item
  if (item) {
    const ids = [item, ...others].map(it => `${it.id} (${originOf(workflow, it)})`).join(', ')
    throw new AreError('invalid', `${given} is on your agenda more than once. Name one: ${ids}.`)
  }
  const cause = /^w[0-9a-f]{12}$/.test(key) ? ' It was answered, or what it is about changed.' : ''
  const message = `${JSON.stringify(given)} is not on your agenda.${cause} \`are agenda\` shows what is.`
  throw new AreError('not-found', message)
}

function originOf({ host }: Workflow, { run, holder }: WorkItem): string {
  const { title } = run.start
  return holder === host.members.self.key ? title : `${title}, for ${host.nameOf(holder)}`
}

/** An item that can be worked on now, with all its inputs at this peer. */
export function readyItemNamed(workflow: Workflow, given: string): WorkItem {
  const item = workItemNamed(workflow, given)
  const { id, run, task, inputs } = item
  if (task.status !== 'ready') {
    const message = `${task.step.name} is not ready. \`are agenda explain ${id}\` says what it waits for.`
    throw new AreError('conflict', message)
  }
  for (const input of inputs) requireFile(workflow, run, input)
  return item
}

export function requireFile(workflow: Workflow, run: Run, version: Version): void {
  const { host, fileStore, replication } = workflow
  if (fileStore.has(run.instance, version.hash)) return
  if (!hasPart(run, host.members.self.key)) {
    const message = `You have no role in ${run.start.title} any more, so ${version.name} does not come here.`
    throw new AreError('forbidden', message)
  }
  if (replication.recount(run.instance)) workflow.changed()
  const message = `${version.name} has not arrived yet. It comes once ${host.nameOf(version.act.by)}, or another participant who has it, is connected.`
  throw new AreError('unreachable', message)
}
