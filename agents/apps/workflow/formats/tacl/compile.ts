// Turns a TACL file into process definitions.
import type { ProcessDefinition, TaskDefinition } from './definition.ts'
import { asName, Description, theOnly } from './description.ts'
import { type Entity, entityKey, membersOf, type Statement, type Term } from './entity.ts'
import { TaclError } from './error.ts'
import { distinct } from './knowledge.ts'
import { taclLimits } from './limits.ts'
import { refuseSlips } from './slips.ts'
import { inOrder, type Links, type Ordered } from './task-order.ts'
import { normalPriority, readApproval, readDue, readPriority } from './task-values.ts'
import { asValue, builtInRoles } from './vocabulary.ts'
import { writeEntity } from './writer.ts'

/** One for each process of the file. Throws a `TaclError` for the first fault. */
export function compileProcesses(text: string): ProcessDefinition[] {
  const file = new Description(text)
  const processes = file.all('process').flatMap(process => {
    const tasks = tasksOf(file, process)
    return tasks.length > 0 ? [{ process, tasks }] : []
  })
  if (processes.length === 0) {
    const [empty] = file.all('process')
    const [undeclared] = (empty ? file.knowledge.stated(empty, 'have') : [])
      .map(({ object }) => object)
      .filter(entity => entity.kind === 'term')
    if (empty && undeclared) {
      const name = writeEntity(undeclared)
      const reason = `${writeEntity(empty)} has no tasks. If ${name} is one, add \`${name} be task.\``
      throw new TaclError(reason, undeclared.at)
    }
    const reason = empty
      ? `${writeEntity(empty)} has no tasks. Add \`${writeEntity(empty)} have { one, other }.\` and \`{ one, other } be task.\``
      : 'This defines no process. Begin with `Review be process.` and `Review have { write, read }.`'
    throw new TaclError(reason, empty?.at)
  }
  refuseSlips(
    file,
    processes.flatMap(({ process, tasks }) => [process, ...tasks]),
  )
  return processes.map(({ process, tasks }) => compile(file, process, tasks))
}

function tasksOf(file: Description, process: Term): Term[] {
  const isTask = (entity: Entity): boolean =>
    ['task', 'activity', 'approval'].some(kind => file.is(entity, kind))
  const owned = file.knowledge.stated(process, 'have').map(({ object }) => object)
  const names = owned.filter(entity => entity.kind === 'term')
  const stranger = names.find(name => !isTask(name) && isUndeclaredStep(file, name))
  if (stranger) {
    const name = writeEntity(stranger)
    throw new TaclError(`${name} is used as a task. Add \`${name} be task.\``, stranger.at)
  }
  if (!names.some(isTask)) return []
  const tasks = file.objects(process, 'have').filter(isTask).map(asName)
  if (tasks.length <= taclLimits.tasks) return tasks
  throw new TaclError(`A process may have ${taclLimits.tasks} tasks. Split this one.`, process.at)
}

function isUndeclaredStep({ knowledge }: Description, name: Term): boolean {
  return ['require', 'provide', 'precede'].some(by => knowledge.stated(name, by).length > 0)
}

function compile(file: Description, process: Term, tasks: Term[]): ProcessDefinition {
  const inputs = needsOf(file, process).flat()
  const links = tasks.map(task => linksOf(file, task, tasks))
  const ordered = inOrder(links, inputs, process)
  const purposeOf = (entity: Entity): { purpose?: string } => {
    const purpose = file.value(entity, 'purpose')
    return purpose ? { purpose: purpose.text } : {}
  }
  return {
    name: file.nameOf(process),
    ...purposeOf(process),
    tasks: ordered.map(task => ({ ...taskDefinition(file, task), ...purposeOf(task.task) })),
    roles: rolesOf(file, tasks),
    inputs: namesOf(file, inputs),
    deliverables: distinct([...inputs, ...ordered.flatMap(task => task.provides)]).map(each => ({
      name: file.nameOf(each),
      ...purposeOf(each),
    })),
    applications: distinct(tasks.flatMap(task => applicationsOf(file, task))).map(each => ({
      name: file.nameOf(each),
      executables: file.values(each, 'executable').map(({ text }) => text),
    })),
  }
}

function linksOf(file: Description, task: Term, tasks: Term[]): Links {
  const { knowledge } = file
  const before = [task, ...file.objects(task, 'be')]
    .flatMap(kind => knowledge.statedOf('precede', kind))
    .flatMap(({ subject }) => {
      knowledge.spend(tasks.length >> 4)
      const isMeant = (other: Term): boolean =>
        entityKey(other) === entityKey(subject) || file.is(other, entityKey(subject))
      return tasks.filter(isMeant).map(other => ({ ...other, at: subject.at }))
    })
  const requires = needsOf(file, task)
  knowledge.spend(requires.flat().length)
  return {
    task,
    requires,
    provides: file.objects(task, 'provide').map(asName),
    after: distinct(before),
  }
}

/** An application is a means, so it is no part of a join. */
function needsOf(file: Description, entity: Entity): Term[][] {
  return file
    .objects(entity, 'require')
    .map(join => distinct(membersOf(join).map(asName)).filter(it => !file.is(it, 'application')))
    .filter(join => join.length > 0)
}

function applicationsOf(file: Description, task: Term): Entity[] {
  const used = [...file.objects(task, 'require'), ...file.objects(task, 'have')].flatMap(membersOf)
  return used.filter(entity => file.is(entity, 'application'))
}

function taskDefinition(file: Description, links: Ordered): TaskDefinition {
  const { task } = links
  const [approval, priority, due, room] = ['approval', 'priority', 'due', 'room'].map(attribute =>
    file.value(task, attribute),
  )
  const isApproval =
    file.is(task, 'approval') || file.objects(task, 'have').map(entityKey).includes('approval')
  return {
    name: file.nameOf(task),
    line: file.declared(task).at?.line ?? 1,
    role: file.nameOf(roleOf(file, task)),
    ...(isApproval && { approval: 'any' }),
    ...(approval && { approval: readApproval(approval) }),
    requires: links.requires.map(join => namesOf(file, join)),
    provides: namesOf(file, links.provides),
    after: namesOf(file, links.after),
    applications: namesOf(file, applicationsOf(file, task)),
    rework: namesOf(file, reworkOf(file, links)),
    priority: priority ? readPriority(priority) : normalPriority,
    ...(due && { due: readDue(due) }),
    ...(room && { room: file.nameOf(room) }),
  }
}

function reworkOf(file: Description, { task, providers, after, earlier }: Ordered): Term[] {
  const named = file.values(task, 'rework')
  const misfit = named.find(other => !earlier.has(entityKey(other)))
  if (misfit) {
    const reason = `A rejection cannot go back to ${writeEntity(misfit)}, which is not a task before ${writeEntity(task)}.`
    throw new TaclError(reason, misfit.at)
  }
  return [named, providers].find(tasks => tasks.length > 0) ?? after
}

/** `be` is transitive, so a role's holders are of the kind `role` too. They are not used as one. */
function isRole(file: Description, entity: Entity): boolean {
  const key = entityKey(entity)
  if (builtInRoles.has(key)) return true
  if (!file.is(entity, 'role')) return false
  const { knowledge } = file
  const isGivenAsRole = ({ object }: Statement): boolean => {
    const attribute = asValue(object)?.attribute
    return attribute ? entityKey(attribute) === 'role' : !file.is(entity, 'actor')
  }
  return (
    knowledge.stated(entity, 'be').some(({ object }) => entityKey(object) === 'role') ||
    file.all(key).length > 0 ||
    knowledge.statedOf('have', entity).some(isGivenAsRole)
  )
}

function roleOf(file: Description, task: Term): Term {
  const had = [...file.objects(task, 'have'), ...file.values(task, 'actor')]
  const roles = [...file.values(task, 'role'), ...had.filter(it => isRole(file, it)).map(asName)]
  return theOnly(roles, task, 'role') ?? task
}

function rolesOf(file: Description, tasks: Term[]): ProcessDefinition['roles'] {
  const roles = tasks.map(task => roleOf(file, task))
  const keys = new Set(roles.map(entityKey))
  const isPerson = (entity: Entity): boolean =>
    !isRole(file, entity) && !keys.has(entityKey(entity)) && !file.is(entity, 'task')
  const actorsOf = (task: Term): Entity[] => [
    ...file.values(task, 'actor'),
    ...file.objects(task, 'have').filter(entity => file.is(entity, 'actor')),
  ]
  return distinct(roles).map(role => {
    const own = tasks.filter((_, index) => entityKey(roles[index] as Term) === entityKey(role))
    // An example of a task, such as "write test scenario", may be what names its actor.
    const actors = own.flatMap(task => [task, ...file.all(entityKey(task))]).flatMap(actorsOf)
    const holders = [...file.all(entityKey(role)), ...actors].filter(isPerson)
    return { name: file.nameOf(role), holders: namesOf(file, holders) }
  })
}

function namesOf(file: Description, entities: Entity[]): string[] {
  return distinct(entities).map(entity => file.nameOf(entity))
}
