// A message as `are acl convert` prints and reads it in JSON.
import {
  findNodeAtLocation,
  getNodeValue,
  type JSONVisitor,
  type Node,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser'
import { z } from 'zod'
import { excerpt, locating, Mistake } from '../../../../agents/apps/fipa/acl/error.ts'
import { aclLimits } from '../../../../agents/apps/fipa/acl/limits.ts'
import {
  type AclMessage,
  type AgentIdentifier,
  aclOf,
} from '../../../../agents/apps/fipa/acl/message.ts'
import { toBase64 } from '../../../../agents/formats/base64.ts'
import { type TextField, textFields } from '../../../../agents/formats/message.ts'

const ownSchema = z.record(z.string(), z.string())

const agentSchema: z.ZodType<AgentIdentifier> = z.preprocess(
  agent => (typeof agent === 'string' ? { name: agent } : agent),
  z.strictObject({
    name: z.string(),
    addresses: z.array(z.string()).default([]),
    resolvers: z.array(z.lazy(() => agentSchema)).default([]),
    userDefined: ownSchema.default({}),
  }),
)

const agentsSchema = z.preprocess(agents => [agents ?? []].flat(), z.array(agentSchema))
const timeSchema = z
  .string()
  .transform(time => time.replace(' ', 'T').replace(/([+-]\d\d)(\d\d)$/, '$1:$2'))
  .pipe(z.iso.datetime({ offset: true }))
  .transform(Date.parse)
const text = z.string().optional()

const messageSchema = z.strictObject({
  performative: z.string().trim().toLowerCase(),
  sender: agentSchema.optional(),
  receivers: agentsSchema,
  replyTo: agentsSchema,
  content: z.unknown().optional(),
  contentBase64: z.base64().optional(),
  ...(Object.fromEntries(textFields.map(field => [field, text])) as Record<TextField, typeof text>),
  replyBy: z
    .union([z.number().min(0).max(8.64e15), timeSchema], {
      error: 'Expected a time such as 2030-12-31T23:59:59Z',
    })
    .optional(),
  userDefined: ownSchema.optional(),
})

/** Every FIPA field is there, as null if it is not set. KQML's own three are left out then. */
export function jsonOf(message: AclMessage): object {
  const { performative, sender = null, receivers, replyTo, content = null, replyBy } = message
  const { from, to, force, userDefined = {} } = message
  const texts = textFields.map(field => [field, message[field] ?? null])
  return {
    performative,
    sender,
    receivers,
    replyTo,
    ...(content instanceof Uint8Array ? { contentBase64: toBase64(content) } : { content }),
    ...Object.fromEntries(texts),
    ...{ from, to, force },
    replyBy: replyBy === undefined ? null : new Date(replyBy).toISOString(),
    userDefined,
  }
}

export function readJson(source: string): AclMessage {
  return locating(source, () => {
    const { contentBase64, ...fields } = fieldsIn(source)
    if (contentBase64 !== undefined && fields.content !== undefined) {
      throw new Mistake('Give content or contentBase64, and not both.', 0)
    }
    const { performative, content, language } = fields
    if (contentBase64 !== undefined) {
      return { ...fields, content: new Uint8Array(Buffer.from(contentBase64, 'base64')) }
    }
    if (typeof content === 'string') return { ...fields, content }
    const asJson = aclOf({ performative, content, language })
    return { ...fields, content: asJson.content, language: asJson.language }
  })
}

function fieldsIn(source: string): z.infer<typeof messageSchema> {
  checkSyntax(source)
  const tree = parseTree(source) as Node
  const given = Object.entries(getNodeValue(tree) ?? {}).filter(([, value]) => value !== null)
  const { data, error } = messageSchema.safeParse(Object.fromEntries(given))
  if (data) return data
  const [issue] = error.issues
  const path = (issue?.path ?? []) as (string | number)[]
  const keys = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []
  const { offset } = findNodeAtLocation(tree, [...path, ...keys]) ?? tree
  throw new Mistake(`${issue?.message}${path.length > 0 ? ` in ${path.join('.')}` : ''}.`, offset)
}

function checkSyntax(source: string): void {
  const open: Set<string>[] = []
  const enter = (offset: number): void => {
    if (open.push(new Set()) <= aclLimits.depth) return
    throw new Mistake(`This is nested more than ${aclLimits.depth} deep.`, offset)
  }
  const leave = (): void => void open.pop()
  const visitor: JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(name, offset) {
      const names = open.at(-1)
      if (names?.has(name)) throw new Mistake(`${excerpt(name)} is given twice. Keep one.`, offset)
      names?.add(name)
    },
    onError(code, offset) {
      const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&')
      throw new Mistake(`This is not JSON: ${fault.toLowerCase()}.`, offset)
    },
  }
  visit(source, visitor, { allowTrailingComma: true })
}
