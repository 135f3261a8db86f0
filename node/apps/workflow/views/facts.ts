// What the definitions, roles and instances make true, for questions in TACL.

import { definitionFacts } from '../../../../agents/apps/workflow/formats/tacl/definition-facts.ts'
import {
  fact,
  nameKey,
  type Statement,
  valueFact,
} from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import type { LiveFacts } from '../../../../agents/apps/workflow/formats/tacl/live.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { workflowLimits } from '../limits.ts'
import { awaitedOf, type Run, type Task } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'

/** Gives the same object until something changes, so that the index made from it can be kept. */
export function liveFactsOf(workflow: Workflow): () => LiveFacts {
  let last: { mark: string; facts: LiveFacts } | undefined
  return () => {
    const mark = [workflow.revision, ...workflow.host.members.all().map(it => it.name)].join()
    if (last?.mark !== mark) last = { mark, facts: liveFacts(workflow) }
    return last.facts
  }
}

export function liveFacts(workflow: Workflow): LiveFacts {
  const { host, repository, records } = workflow
  const runs = records
    .list()
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .slice(0, workflowLimits.toldInstances)
    .map(({ instance }) => records.get(instance) as Run)
  // This peer's own definition of a process stands before that of another's instance.
  const sources = [...runs.toReversed(), ...repository.definitions.all()]
  const definitions = new Map(sources.map(({ definition }) => [definition.name, definition]))
  const processes = [...definitions.values()]
  const namesOf = (people: PublicKey[]): string[] => people.map(key => host.nameOf(key))
  const roles = [
    ...processes.flatMap(process => process.roles.map(({ name }) => ({ name, holders: [] }))),
    ...repository.definitions
      .all()
      .flatMap(defined => repository.rolesOf(defined))
      .map(({ name, people, unknown }) => ({ name, holders: [...namesOf(people), ...unknown] })),
    ...records
      .active()
      .flatMap(run => [...run.cast].map(([name, people]) => ({ name, holders: namesOf(people) }))),
  ]
  // Where a task is its own role, `be` would make a task of whoever does it.
  const tasks = new Set(processes.flatMap(process => process.tasks.map(task => nameKey(task.name))))
  const isTask = (role: string): boolean => tasks.has(nameKey(role))
  return {
    facts: [
      ...processes.flatMap(definitionFacts),
      ...roles.flatMap(({ name, holders }) =>
        holders.map(who => (isTask(name) ? valueFact(name, 'actor', who) : fact(who, 'be', name))),
      ),
      ...runs.flatMap(run => instanceFacts(workflow, run)),
    ],
    roles: roles.map(role => role.name).filter(role => !isTask(role)),
    tracked: [...processes.map(it => it.name), ...tasks, ...runs.map(run => run.start.title)],
    records: runs.flatMap(run => [
      run.instance,
      ...[...run.tasks.values()].map(task => nameOf(run, task)),
    ]),
  }
}

function nameOf({ instance }: Run, { step }: Task): string {
  return `${step.name} of ${instance}`
}

function instanceFacts({ host }: Workflow, run: Run): Statement[] {
  const { instance, start, definition, status } = run
  return [
    fact(instance, 'be', 'instance'),
    valueFact(instance, 'process', definition.name),
    valueFact(instance, 'title', start.title),
    valueFact(instance, 'status', status),
    valueFact(instance, 'final', String(run.provisional.size === 0)),
    ...[...run.tasks.values()].flatMap(task => {
      const name = nameOf(run, task)
      return [
        fact(instance, 'have', name),
        fact(name, 'be', task.step.name),
        valueFact(name, 'status', task.status),
        valueFact(name, 'round', String(task.round)),
        ...awaitedOf(run, task).map(key => fact(name, 'have', host.nameOf(key))),
        ...task.answers
          .filter(({ act }) => act.deed.verdict === 'approve')
          .map(({ act }) => valueFact(name, 'approver', host.nameOf(act.by))),
      ]
    }),
  ]
}
