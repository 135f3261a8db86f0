import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { workflowLimits as limits } from '../limits.ts'
import { instanceNamed, oneOf, ownInstanceNamed } from '../naming.ts'
import { fileSchema } from '../record/acts.ts'
import type { Header } from '../record/records.ts'
import type { Run } from '../record/run.ts'
import type { Defined } from '../repository.ts'
import { instanceView, summaryOf } from '../views/instances.ts'
import { finalityOf, listed, rankOf } from '../views/parts.ts'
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
import { definedNamed } from './definitions.ts'
import { holdersInput, peopleNamed, resolved } from './roles.ts'

export const oneInstance = z.object({ instance: nameInput })

export const startProcess = changing(
  z.object({
    process: nameInput,
    title: labelInput.optional(),
    priority: priorityInput.optional(),
    due: dueInput.optional(),
    files: z.array(fileSchema).default([]),
    /** Holders for this process alone, in place of the definition's. */
    roles: z.array(holdersInput).default([]),
  }),
  async ({ process, title, priority, due, files, roles }, workflow, later) => {
    const { host, records, standIns, fileStore } = workflow
    const defined = definedNamed(workflow, process)
    const { definition } = defined
    if (records.startedHere().length >= limits.activeInstances) {
      const message = `${limits.activeInstances} processes of yours are running, which is the limit. Cancel some.`
      throw new AreError('conflict', message)
    }
    const lacking = definition.inputs.filter(it => !files.some(file => file.deliverable === it))
    if (lacking.length > 0) {
      const message = `${definition.name} starts with a file for ${listed(lacking)}. Give each as DELIVERABLE=FILE.`
      throw new AreError('invalid', message)
    }
    const names = definition.roles.map(role => role.name)
    const chosen = new Map(
      roles.map(({ role, people }) => [
        oneOf(role, names, `role of ${definition.name}`),
        peopleNamed(host.members, people),
      ]),
    )
    const cast = names.map(role => ({
      role,
      people: holdersFor(workflow, defined, role, chosen.get(role)),
    }))
    const holders = [...new Set(cast.flatMap(role => role.people))]
    const parcel = records.sign(undefined, {
      ...{ kind: 'start', nonce: randomUUID(), definition, cast, files },
      title: title ?? definition.name.slice(0, limits.nameChars),
      standIns: holders.flatMap(absent => {
        const { by, notice } = standIns.of(absent)
        return by ? { for: absent, by, notice } : []
      }),
      priority: rankOf(priority),
      dueAt: dueAtOf(due),
    })
    await fileStore.adopt(parcel.instance, files)
    later(() => records.add(parcel))
    return { instance: parcel.instance }
  },
)

function holdersFor(
  workflow: Workflow,
  defined: Defined,
  name: string,
  chosen?: PublicKey[],
): PublicKey[] {
  const { members } = workflow.host
  if (chosen?.length) return chosen
  const { tasks, name: process } = defined.definition
  const kept = chosen ? undefined : workflow.repository.roleOf(defined, name)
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
  const command = `are workflow assign ${JSON.stringify(name)} PERSON --process ${JSON.stringify(process)}`
  const remedy = chosen ? 'Choose someone.' : `Use \`${command}\`.`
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
    const run = ownInstanceNamed(workflow, instance, 'cancel it')
    enact(workflow, run, { kind: 'cancel', reason }, later)
    return { instance: run.instance }
  },
)

/** Stops waiting for holders who are away. A rejection that one of them has signed is then void. */
export const finalizeProcessInstance = changing(oneInstance, ({ instance }, workflow, later) => {
  const run = ownInstanceNamed(workflow, instance, 'make it final')
  if (run.provisional.size > 0) enact(workflow, run, { kind: 'witness' }, later)
  return { instance: run.instance }
})

export const forgetProcessInstance = changing(oneInstance, (input, workflow, later) => {
  const { host, records, exchange } = workflow
  const run = instanceNamed(records, input.instance)
  const { instance } = run
  const header = records.header(instance) as Header
  const behind = exchange.behind(header).map(key => host.nameOf(key))
  // Nobody can cancel the process of one who has left the network.
  if (header.isActive && host.members.get(header.starter))
    throw new AreError('conflict', `${header.title} is running. Its starter can cancel it.`)
  if (run.provisional.size > 0 && host.members.get(header.starter)) {
    const awaited = listed(finalityOf(host, run).finalAfter)
    throw new AreError('conflict', `${header.title} is not final. It waits for ${awaited}.`)
  }
  if (behind.length > 0) {
    const message = `Not all of ${header.title} has reached ${listed(behind)}. Forget it once it has.`
    throw new AreError('conflict', message)
  }
  later(() => workflow.forget(header))
  return { instance }
})
