import { componentsOf, type Program } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { AreError } from '../../../../errors.ts'
import type { Plan } from '../../../packages/trial/messages.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import { type Compiled, compile } from './module-source.ts'

export interface Validated extends Compiled {
  /** The program's own package, and then the very packages with which it ran. */
  plan: Plan
}

/** Compiles a program, and runs that text on the examples in a fresh sandbox. Or says what is wrong. */
export async function validate(
  { program, examples, text }: { program: Program; examples: Example[]; text: string },
  { planner, perform }: Access,
): Promise<Validated | string> {
  if (examples.some(({ args }) => args.length !== program.inputs)) {
    return 'It takes another number of arguments than the examples have.'
  }
  const compiled = compile(program, examples, text)
  const files = { 'package.json': '{"type":"module"}', 'index.js': compiled.source }
  const packages = new Map(componentsOf(program).map(component => [component.name, component]))
  try {
    const plan = await planner.planFiles(files, [...packages.values()])
    const lack = plan[0].dependencies.find(([, target]) => typeof target === 'string')
    if (lack) return `${lack[1]}`
    const { hits, reason } = await perform(plan, { kind: 'examples', examples, export: 'default' })
    if (hits.length > 0) return { ...compiled, plan }
    return reason ?? 'It does not give every example.'
  } catch (error) {
    if (error instanceof AreError && error.code === 'invalid') return error.message
    throw error
  }
}
