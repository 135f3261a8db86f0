// A definition as another peer has signed it, and how its tasks hang together.
import { z } from 'zod'
import type {
  ProcessDefinition,
  TaskDefinition,
} from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import { taclLimits } from '../../../../agents/apps/workflow/formats/tacl/limits.ts'
import { countSchema } from '../../../../crypto/packing.ts'

export const nameSchema = z.string().min(1).max(taclLimits.nameChars)
/** Up to the end of the year 9999, so that a sum of two is still a date. */
export const timeSchema = countSchema.max(253_402_300_799_999)

const names = z.array(nameSchema)
const purpose = z.string().max(taclLimits.nameChars).optional()

const taskSchema = z.object({
  name: nameSchema,
  line: countSchema,
  role: nameSchema,
  approval: z.enum(['any', 'all']).optional(),
  requires: z.array(names),
  provides: names,
  after: names,
  applications: names,
  rework: names,
  priority: z.int().min(1).max(5),
  due: z.union([z.object({ afterMs: timeSchema }), z.object({ atMs: timeSchema })]).optional(),
  room: nameSchema.optional(),
  purpose,
})

export const definitionSchema: z.ZodType<ProcessDefinition> = z
  .object({
    name: nameSchema,
    purpose,
    tasks: z.array(taskSchema).min(1).max(taclLimits.tasks),
    roles: z.array(z.object({ name: nameSchema, holders: names })).max(taclLimits.tasks),
    inputs: names,
    deliverables: z.array(z.object({ name: nameSchema, purpose })),
    applications: z.array(z.object({ name: nameSchema, executables: names })),
  })
  .refine(({ tasks }) => new Set(tasks.map(task => task.name)).size === tasks.length, {
    error: 'has two tasks of one name',
  })

export interface Step extends TaskDefinition {
  /** Every deliverable of any of its joins. */
  needs: string[]
  /** The tasks that it gets those from. */
  suppliers: Step[]
  /** By deliverable, the suppliers that need it themselves, and give a new version of it. */
  revisers: Map<string, Step[]>
  predecessors: Step[]
  /** All that it can wait for, directly or not. */
  earlier: Set<Step>
  /** The tasks that wait for it directly. */
  next: Step[]
}

const linked = new WeakMap<ProcessDefinition, Step[]>()

export function stepsOf(definition: ProcessDefinition): Step[] {
  const steps = linked.get(definition) ?? link(definition)
  linked.set(definition, steps)
  return steps
}

/** Only a task that stands earlier counts, so no definition can hold a cycle. */
function link({ tasks }: ProcessDefinition): Step[] {
  const steps: Step[] = []
  for (const task of tasks) {
    const needs = new Set(task.requires.flat())
    const after = new Set(task.after)
    const gives = new Set(task.provides)
    // Two tasks that revise one deliverable wait for each other only if `precede` says so.
    const supplies = (other: Step): boolean =>
      other.provides.some(it => needs.has(it) && !(gives.has(it) && other.needs.includes(it)))
    const suppliers = steps.filter(supplies)
    const predecessors = steps.filter(other => after.has(other.name))
    const direct = new Set([...suppliers, ...predecessors])
    const earlier = new Set(direct)
    for (const other of direct) for (const before of other.earlier) earlier.add(before)
    const links = { suppliers, revisers: revisersAmong(suppliers), predecessors, earlier, next: [] }
    const step = { ...task, needs: [...needs], ...links }
    for (const other of direct) other.next.push(step)
    steps.push(step)
  }
  return steps
}

function revisersAmong(suppliers: Step[]): Step['revisers'] {
  const revisers: Step['revisers'] = new Map()
  for (const step of suppliers)
    for (const deliverable of step.provides.filter(it => step.needs.includes(it)))
      revisers.set(deliverable, [...(revisers.get(deliverable) ?? []), step])
  return revisers
}
