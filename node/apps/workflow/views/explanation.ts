// Puts a task into words: why it is there, what it needs, and what follows.
import type { Explanation } from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Step } from '../record/definition.ts'
import {
  awaitedOf,
  dueOf,
  filesOwed,
  holdersOf,
  inputOf,
  isComplete,
  type Run,
  type Task,
} from '../record/run.ts'
import { provisionalText } from '../wording.ts'
import type { Workflow } from '../workflow.ts'
import { issuesOf } from './deliberation.ts'
import { finalityOf, listed, sentBackOf, timeOf } from './parts.ts'

type Sentence = string | false | undefined

export function explain(workflow: Workflow, run: Run, task: Task): Explanation {
  const said = (sentences: Sentence[]): string[] => sentences.flatMap(it => it || [])
  return {
    task: task.step.name,
    why: said(why(workflow, run, task)),
    needs: said(needs(workflow, run, task)),
    follows: said(follows(workflow, run, task.step)),
  }
}

function names({ host }: Workflow, keys: PublicKey[]): string {
  return listed(keys.map(key => host.nameOf(key))) || 'nobody'
}

function why(workflow: Workflow, run: Run, task: Task): Sentence[] {
  const { host } = workflow
  const { step } = task
  const { definition, start } = run
  const sentBack = sentBackOf(workflow, task)
  const dueAt = dueOf(run, task)
  const process = start.title === definition.name ? '' : ` (${definition.name})`
  return [
    step.purpose,
    `It is part of ${start.title}${process}, which ${host.nameOf(run.starter)} started.`,
    definition.purpose,
    `It falls to the role ${step.role}, held by ${names(workflow, holdersOf(run, step.role))}.`,
    ...awaitedOf(run, task).map(key => {
      const standIn = run.standIns.get(key)
      return standIn && `${host.nameOf(standIn)} stands in for ${host.nameOf(key)}.`
    }),
    sentBack &&
      `It is in round ${task.round}, because ${sentBack.by} rejected ${sentBack.from}: ${sentBack.reason}`,
    dueAt !== undefined && `It is due at ${timeOf(dueAt).slice(0, 16).replace('T', ' ')} UTC.`,
  ]
}

function needs(workflow: Workflow, run: Run, task: Task): Sentence[] {
  const { host, person } = workflow
  const { step } = task
  const awaited = awaitedOf(run, task)
  const owed = filesOwed(step)
  const joins = step.requires.map(join => listed(join))
  const open = issuesOf(host, run, step.name).filter(issue => !issue.decided)
  const outstanding = awaited.length > 0 ? ` Still to do so: ${names(workflow, awaited)}.` : ''
  const sentences = [
    joins.length > 1 && `It can begin with any of these: ${joins.join('; ')}.`,
    ...step.needs.map(deliverable => inputSentence(workflow, run, step, deliverable)),
    ...step.predecessors.map(
      other => `${other.name} comes first, and is ${isComplete(run, other) ? '' : 'not '}complete.`,
    ),
    ...step.applications.map(application => {
      const tool = person.tools.get(application)
      const yours = tool ? `Yours is ${tool.command}.` : 'Your profile has none.'
      return `It is done with the application ${application}. ${yours}`
    }),
    owed.length > 0 && `To finish, it needs a file for ${listed(owed)}.`,
    step.approval === 'any' && 'The approval of any one holder is enough.',
    step.approval === 'all' && `Every holder must approve.${outstanding}`,
    run.provisional.size > 0 &&
      `An answer in this process can still be voided. ${provisionalText(finalityOf(host, run))}`,
    ...open.map(issue => `${issue.by} has an open issue: ${issue.text}`),
  ]
  return sentences.some(Boolean) ? sentences : ['It needs nothing.']
}

function inputSentence(workflow: Workflow, run: Run, step: Step, deliverable: string): string {
  const input = inputOf(run, step, deliverable)
  if (input) {
    const arrival = workflow.fileStore.has(run.instance, input.hash)
      ? ''
      : ' It has not arrived yet.'
    return `It uses version ${input.version} of ${deliverable}: ${input.name}, from ${workflow.host.nameOf(input.act.by)}.${arrival}`
  }
  const sources = step.suppliers
    .filter(other => other.provides.includes(deliverable) && !isComplete(run, other))
    .map(other => withHolders(workflow, run, other))
  return `It has no ${deliverable} yet. That comes from ${listed(sources)}.`
}

function follows(workflow: Workflow, run: Run, step: Step): Sentence[] {
  const others = [...run.tasks.values()].map(task => task.step).filter(other => other !== step)
  const lastOnes = others.filter(other => other.next.length === 0).map(other => other.name)
  const together = lastOnes.length > 0 ? `, together with ${listed(lastOnes)}` : ''
  const later = others.filter(other => other.earlier.has(step) && !step.next.includes(other))
  return [
    ...step.next.map(next => {
      const passed = step.provides.filter(it => next.needs.includes(it))
      const how = passed.length > 0 ? `gets ${listed(passed)} from it` : 'comes after it'
      return `${withHolders(workflow, run, next)} ${how}.`
    }),
    later.length > 0 && `Later: ${listed(later.map(other => other.name))}.`,
    step.next.length === 0 && `It completes the process${together}.`,
    step.rework.length > 0
      ? `A rejection sends the work back to ${listed(step.rework)}.`
      : step.approval && 'A rejection ends the process.',
  ]
}

function withHolders(workflow: Workflow, run: Run, { name, role }: Step): string {
  return `${name} (${names(workflow, holdersOf(run, role))})`
}
