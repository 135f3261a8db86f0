import { complaintOntology } from '../../formats/conversation.ts'
import type { Message } from '../../formats/message.ts'

interface Issue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

type Verdict<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] }

/** The part of Standard Schema, version 1, that is used here. Zod, Valibot and ArkType supply it. */
interface StandardSchema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>
    readonly types?: { readonly input: Input; readonly output: Output } | undefined
  }
}

export type Schema = StandardSchema | ((content: unknown) => boolean)

/** What the content of each performative must be: a Standard Schema, or a type guard. */
export interface Ontology {
  name: string
  content: Record<string, Schema>
}

type Guarded<Guard> = Guard extends (content: unknown) => content is infer Content
  ? Content
  : unknown

export type Written<Of> = Of extends StandardSchema<infer Input, unknown> ? Input : Guarded<Of>
export type Read<Of> = Of extends StandardSchema<unknown, infer Output> ? Output : Guarded<Of>

const issuesShown = 5
const issueChars = 200

/** The content as the schema gives it back, or why it does not fit. */
export async function interpret(
  ontology: Ontology | undefined,
  message: Message,
): Promise<{ content: unknown } | { misfit: string }> {
  const { performative, content } = message
  const named = ontologyOf(message)
  if (!ontology) return { content }
  if (named !== undefined && named !== ontology.name) {
    return { misfit: `The ontology must be "${ontology.name}", but is "${named}".` }
  }
  const schema = ownEntry(ontology.content, performative)
  if (!schema) return { content }
  const misfit = `The content of "${performative}" does not fit the ontology "${ontology.name}".`
  // Some libraries' schemas are functions too.
  if (!('~standard' in schema)) return schema(content) ? { content } : { misfit }
  const verdict = await schema['~standard'].validate(content)
  if (!verdict.issues) return { content: verdict.value }
  return { misfit: [misfit, ...verdict.issues.slice(0, issuesShown).map(describe)].join(' ') }
}

/** A corrected message that answers a complaint repeats the complaint's ontology, and means none. */
export function ontologyOf({ ontology }: Message): string | undefined {
  return ontology === complaintOntology ? undefined : ontology
}

function describe({ message, path = [] }: Issue): string {
  const keys = path.map(part => String(typeof part === 'object' ? part.key : part))
  return `${['content', ...keys].join('.')}: ${message}`.slice(0, issueChars).replace(/\.?$/, '.')
}

/** A sender chooses the performative, and may choose `constructor`. */
export function ownEntry<Value>(
  table: Record<string, Value> | undefined,
  key: string,
): Value | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined
}
