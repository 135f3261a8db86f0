import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { ProcessDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { workflowLimits as limits } from '../limits.ts'
import { instanceNamed } from '../naming.ts'
import { fileSchema } from '../record/acts.ts'
import type { Header } from '../record/records.ts'
import type { Run } from '../record/run.ts'
import { instanceView, summaryOf } from '../views/instances.ts'
import { listed, rankOf } from '../views/parts.ts'
import type { Workflow } from '../workflow.ts'
import {
  changing,
  dueAtOf,
  dueInput,
  enact,
  labelInput,
  nameInput,
  priorityInput,
  reading,
  textInput,
} from './call.ts'
import { definitionNamed } from './definitions.ts'
import { resolved } from './roles.ts'

export const oneInstance = z.object({ instance: nameInput })

export const startProcess = changing(
  z.object({
    process: nameInput,
    title: labelInput.optional(),
    priority: priorityInput.optional(),
    due: dueInput.optional(),
    files: z.array(fileSchema).default([]),
  }),
  async ({ process, title, priority, due, files }, workflow, later) => {
    const { records, repository, fileStore } = workflow
    const definition = definitionNamed(workflow, process)
    if (records.startedHere().length >= limits.activeInstances) {
      const message = `${limits.activeInstances} processes of yours are running, which is the limit. Cancel some.`
      throw new AreError('conflict', message)
    }
    const lacking = definition.inputs.filter(it => !files.some(file => file.deliverable === it))
    if (lacking.length > 0) {
      const message = `${definition.name} starts with a file for ${listed(lacking)}. Give each as DELIVERABLE=FILE.`
      throw new AreError('invalid', message)
    }
    const cast = definition.roles.map(({ name }) => ({
      role: name,
      people: holdersFor(workflow, definition, name),
    }))
    const holders = cast.flatMap(role => role.people)
    const standIns = repository.standIns.entries('').filter(([absent]) => holders.includes(absent))
    const parcel = records.sign(undefined, {
      ...{ kind: 'start', nonce: randomUUID(), definition, cast, files },
      title: title ?? definition.name.slice(0, limits.nameChars),
      standIns: standIns.map(([absent, by]) => ({ for: absent, by })),
      priority: rankOf(priority),
      dueAt: dueAtOf(due),
    })
    await fileStore.adopt(parcel.instance, files)
    later(() => records.add(parcel))
    return { instance: parcel.instance }
  },
)

function holdersFor(workflow: Workflow, { tasks }: ProcessDefinition, name: string): PublicKey[] {
  const { members } = workflow.host
  const kept = workflow.repository.roles.get(name)
  // A task that names no role has one of its own name.
  if (!kept && tasks.some(task => task.name === name)) return [members.self.key]
  const { people, unknown } = resolved(members, kept ?? { name, people: [], unknown: [] })
  const gone = people.filter(key => !members.get(key)).map(key => workflow.host.nameOf(key))
  const strangers = [...unknown, ...gone]
  if (people.length > 0 && strangers.length === 0) return people
  const fault =
    strangers.length > 0
      ? `The role ${name} has holders who are not members: ${listed(strangers)}`
      : `Nobody holds the role ${name}`
  const remedy = `Use \`are workflow assign ${JSON.stringify(name)} PERSON\`.`
  throw new AreError('conflict', `${fault}. ${remedy}`)
}

export const listProcessInstances = reading(z.object({}), (_, { host, records }) =>
  records.list().map(({ instance }) => summaryOf(host, records.get(instance) as Run)),
)

export const getProcessInstance = reading(oneInstance, ({ instance }, workflow) =>
  instanceView(workflow, instanceNamed(workflow.records, instance)),
)

export const terminateProcessInstance = changing(
  oneInstance.extend({ reason: textInput.optional() }),
  ({ instance, reason }, workflow, later) => {
    const { host, records } = workflow
    const run = instanceNamed(records, instance)
    if (run.starter !== host.members.self.key) {
      const message = `Only ${host.nameOf(run.starter)}, who started ${run.start.title}, may cancel it.`
      throw new AreError('forbidden', message)
    }
    enact(workflow, run, { kind: 'cancel', reason }, later)
    return { instance: run.instance }
  },
)

export const forgetProcessInstance = changing(oneInstance, (input, workflow, later) => {
  const { host, records, exchange } = workflow
  const { instance } = instanceNamed(records, input.instance)
  const header = records.header(instance) as Header
  const behind = exchange.behind(header).map(key => host.nameOf(key))
  // Nobody can cancel the process of one who has left the network.
  if (header.isActive && host.members.get(header.starter))
    throw new AreError('conflict', `${header.title} is running. Its starter can cancel it.`)
  if (behind.length > 0) {
    const message = `Not all of ${header.title} has reached ${listed(behind)}. Forget it once it has.`
    throw new AreError('conflict', message)
  }
  later(() => workflow.forget(header))
  return { instance }
})
