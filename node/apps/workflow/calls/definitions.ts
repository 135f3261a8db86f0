import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { ProcessDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import { TaclError } from '../../../../agents/apps/workflow/formats/tacl/error.ts'
import type { DefinitionView } from '../../../../agents/apps/workflow/formats/views.ts'
import { pack } from '../../../../crypto/packing.ts'
import { AreError } from '../../../errors.ts'
import { KiB } from '../../../limits.ts'
import { workflowLimits as limits } from '../limits.ts'
import { oneOf } from '../naming.ts'
import { definitionSchema } from '../record/definition.ts'
import type { Defined } from '../repository.ts'
import { outlineOf, timeOf } from '../views/parts.ts'
import type { Workflow } from '../workflow.ts'
import { changing, nameInput, reading } from './call.ts'
import { resolved, roleView, setRole } from './roles.ts'

export const defineProcess = changing(
  z.object({ source: z.string().max(limits.sourceBytes), file: nameInput.optional() }),
  async ({ source, file }, workflow, later) => {
    const { host, repository } = workflow
    const defined = (await compiled(source, file)).map((definition): Defined => {
      const before = repository.definitions.get(definition.name)
      if (before && JSON.stringify(before.definition) === JSON.stringify(definition)) return before
      return { definition, version: (before?.version ?? 0) + 1, definedAt: host.clock.now() }
    })
    for (const it of defined) later(repository.definitions.putting(it.definition.name, it))
    const named = rolesOf(defined)
    const earlier = rolesOf(
      defined.flatMap(it => repository.definitions.get(it.definition.name) ?? []),
    )
    const roles = [...named.values()].map(({ name, holders }) => {
      const kept = repository.roles.get(name) ?? { name, people: [], unknown: [] }
      // Mending a file's other lines must not undo what was assigned since.
      const isAsBefore = isDeepStrictEqual(holders, earlier.get(name)?.holders)
      if (holders.length === 0 || (isAsBefore && kept.unknown.length === 0)) return kept
      const role = resolved(host.members, { name, people: [], unknown: holders })
      setRole(workflow, role, later)
      return role
    })
    return { definitions: defined.map(viewOf), roles: roles.map(role => roleView(host, role)) }
  },
)

export const listProcessDefinitions = reading(z.object({}), (_, { repository }) =>
  repository.definitions.all().map(viewOf),
)

export const deleteProcessDefinition = changing(
  z.object({ process: nameInput }),
  ({ process }, workflow, later) => {
    const { name } = definitionNamed(workflow, process)
    later(() => workflow.repository.definitions.delete(name))
    return { process: name }
  },
)

export function definitionNamed({ repository }: Workflow, given: string): ProcessDefinition {
  const names = repository.definitions.all().map(({ definition }) => definition.name)
  const name = oneOf(given, names, 'process that `are workflow define` has defined here')
  return (repository.definitions.get(name) as Defined).definition
}

function rolesOf(defined: Defined[]): Map<string, ProcessDefinition['roles'][number]> {
  return new Map(defined.flatMap(it => it.definition.roles.map(role => [role.name, role])))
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

function viewOf({ definition, version, definedAt }: Defined): DefinitionView {
  const { name, roles, inputs, tasks } = definition
  return {
    process: name,
    version,
    definedAt: timeOf(definedAt),
    roles: roles.map(role => role.name),
    inputs,
    tasks: tasks.map(task => outlineOf(task, name)),
  }
}
