// What the definitions, roles and instances make true, for questions in TACL.
import { definitionFacts } from '../../../../agents/formats/tacl/definition-facts.ts'
import { fact, type Statement, valueFact } from '../../../../agents/formats/tacl/entity.ts'
import type { LiveFacts } from '../../../../agents/formats/tacl/live.ts'
import { workflowLimits } from '../../../limits.ts'
import { awaitedOf, type Run, type Task } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'

export function liveFacts(workflow: Workflow): LiveFacts {
  const { core, repository, records } = workflow
  const runs = records
    .list()
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .slice(0, workflowLimits.toldInstances)
    .map(({ instance }) => records.get(instance) as Run)
  // This peer's own definition of a process stands before that of another's instance.
  const sources = [...runs.toReversed(), ...repository.definitions.all()]
  const definitions = new Map(sources.map(({ definition }) => [definition.name, definition]))
  const roles = [
    ...repository.roles.all(),
    ...records.active().flatMap(run => [...run.cast].map(([name, people]) => ({ name, people }))),
  ]
  return {
    facts: [
      ...[...definitions.values()].flatMap(definitionFacts),
      ...roles.flatMap(({ name, people }) => people.map(key => fact(core.nameOf(key), 'be', name))),
      ...runs.flatMap(run => instanceFacts(workflow, run)),
    ],
    roles: [...new Set(roles.map(role => role.name))],
    records: runs.flatMap(run => [
      run.instance,
      ...[...run.tasks.values()].map(task => nameOf(run, task)),
    ]),
  }
}

function nameOf({ instance }: Run, { step }: Task): string {
  return `${step.name} of ${instance}`
}

function instanceFacts({ core }: Workflow, run: Run): Statement[] {
  const { instance, start, definition, status } = run
  return [
    fact(instance, 'be', 'instance'),
    valueFact(instance, 'process', definition.name),
    valueFact(instance, 'title', start.title),
    valueFact(instance, 'status', status),
    ...[...run.tasks.values()].flatMap(task => {
      const name = nameOf(run, task)
      return [
        fact(instance, 'have', name),
        fact(name, 'be', task.step.name),
        valueFact(name, 'status', task.status),
        valueFact(name, 'round', String(task.round)),
        ...awaitedOf(run, task).map(key => fact(name, 'have', core.nameOf(key))),
      ]
    }),
  ]
}
