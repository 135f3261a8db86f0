import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { ProcessDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import { writeDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition-facts.ts'
import { TaclError } from '../../../../agents/apps/workflow/formats/tacl/error.ts'
import type { DefinitionView, RoleChange } from '../../../../agents/apps/workflow/formats/views.ts'
import { pack } from '../../../../crypto/packing.ts'
import { AreError } from '../../../errors.ts'
import { KiB } from '../../../limits.ts'
import { workflowLimits as limits } from '../limits.ts'
import { oneOf, spelled } from '../naming.ts'
import { definitionSchema } from '../record/definition.ts'
import type { Defined, Role } from '../repository.ts'
import { edgesOf, outlineOf, timeOf } from '../views/parts.ts'
import type { Workflow } from '../workflow.ts'
import { changing, nameInput, reading } from './call.ts'
import { recast, resolved, roleView, runningOf } from './roles.ts'

export const defineProcess = changing(
  z.object({ source: z.string().max(limits.sourceBytes), file: nameInput.optional() }),
  async ({ source, file }, workflow, later) => {
    const { repository } = workflow
    const changes: RoleChange[] = []
    const definitions = (await compiled(source, file)).map(definition => {
      const { defined, recasts } = redefined(workflow, definition)
      const { name } = definition
      later(repository.definitions.putting(name, defined))
      later(() => repository.keepSource(name, source))
      for (const role of recasts)
        changes.push(...recast(workflow, runningOf(workflow, name), role, later))
      return viewOf(workflow, defined)
    })
    return { definitions, roles: definitions.flatMap(it => it.holders), changes }
  },
)

/** `recasts` are the roles that its running processes are to follow. */
function redefined(
  { host, repository }: Workflow,
  definition: ProcessDefinition,
): { defined: Defined; recasts: Role[] } {
  const before = repository.definitions.get(definition.name)
  const recasts: Role[] = []
  const roles = definition.roles.flatMap(({ name, holders }) => {
    const kept = before && repository.roleOf(before, name)
    const earlier = before?.definition.roles.find(role => spelled(name, [role.name]))
    // Mending a file's other lines must not undo what was assigned since.
    const isAsBefore = isDeepStrictEqual(holders, earlier?.holders) && !kept?.unknown.length
    if (holders.length === 0 || isAsBefore) return kept ?? []
    const role = resolved(host.members, { name, people: [], unknown: holders })
    if (role.unknown.length === 0) recasts.push(role)
    return role
  })
  const isSame = before && JSON.stringify(before.definition) === JSON.stringify(definition)
  const next = { definition, version: (before?.version ?? 0) + 1, definedAt: host.clock.now() }
  return { defined: { ...(isSame ? before : next), roles }, recasts }
}

export const listProcessDefinitions = reading(z.object({}), (_, workflow) =>
  workflow.repository.definitions.all().map(defined => viewOf(workflow, defined)),
)

const oneProcess = z.object({ process: nameInput })

export const getProcessSource = reading(oneProcess, ({ process }, workflow) => {
  const { definition } = definedNamed(workflow, process)
  const source = workflow.repository.sourceOf(definition.name) ?? writeDefinition(definition)
  return { process: definition.name, source }
})

export const deleteProcessDefinition = changing(oneProcess, ({ process }, workflow, later) => {
  const { name } = definedNamed(workflow, process).definition
  later(() => workflow.repository.undefine(name))
  return { process: name }
})

export function definedNamed({ repository }: Workflow, given: string): Defined {
  const names = repository.definitions.all().map(({ definition }) => definition.name)
  const name = oneOf(given, names, 'process that is defined here')
  return repository.definitions.get(name) as Defined
}

async function compiled(source: string, file: string | undefined): Promise<ProcessDefinition[]> {
  // The parser is loaded only by a peer that needs it.
  const { compileProcesses } = await import(
    '../../../../agents/apps/workflow/formats/tacl/compile.ts'
  )
  try {
    return compileProcesses(source).map(definition => {
      const fits = pack(definition).length <= limits.definitionBytes
      if (fits && definitionSchema.safeParse(definition).success) return definition
      const most = `${limits.definitionBytes / KiB} KiB`
      throw new TaclError(`${definition.name} is over ${most}, or has a due time out of range.`)
    })
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'TaclError') throw error
    throw new AreError('invalid', file ? `${file}: ${error.message}` : error.message)
  }
}

function viewOf({ host, repository }: Workflow, defined: Defined): DefinitionView {
  const { definition, version, definedAt } = defined
  const { name: process, roles, inputs, tasks } = definition
  const holders = roles.map(({ name }) => {
    const role = { people: [], unknown: [], ...repository.roleOf(defined, name), name }
    return roleView(host, process, resolved(host.members, role))
  })
  return {
    ...{ process, version, definedAt: timeOf(definedAt), inputs, holders },
    roles: roles.map(role => role.name),
    tasks: tasks.map(task => outlineOf(task, process)),
    edges: edgesOf(definition),
  }
}
