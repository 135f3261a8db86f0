// Audits go to the upstream, rebuilt from only what it may hear.

import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { createGunzip } from 'node:zlib'
import type { HonoRequest } from 'hono'
import { z } from 'zod'
import { parseBody } from '../../../doors/api/body.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { upstreamLimits } from '../upstream/limits.ts'
import { atMost } from '../upstream/tarball-file.ts'
import { withCause } from './answers.ts'

/** npm, Yarn, Bun and pnpm from 11 on send names with their versions. The rest send a tree. */
export const auditPaths = ['advisories/bulk', 'audits', 'audits/quick'].map(
  end => `-/npm/v1/security/${end}`,
)

const bulkSchema = z.record(z.string(), z.array(z.string()))
const nodeSchema = z.object({
  version: z.string().optional(),
  dev: z.boolean().optional(),
  requires: z.record(z.string(), z.string()).optional(),
  get dependencies() {
    return z.record(z.string(), nodeSchema).optional()
  },
})

type Node = z.infer<typeof nodeSchema>

export async function audit(
  parts: PackagesParts,
  path: string,
  req: HonoRequest,
): Promise<unknown> {
  const { upstream, catalogue } = parts
  const lack = 'Peers keep no advisories, and ask the upstream.'
  // An empty answer would claim that all is well.
  if (!upstream.isSet)
    throw new AreError('not-found', `${lack} \`are config upstream URL\` names one.`)
  const body = await bodyOf(req)
  await catalogue.caughtUp()
  const isPublic = (name: string): boolean => catalogue.mayAskUpstream(name)
  const request = path.endsWith('bulk')
    ? publicVersions(body, isPublic)
    : publicTree(body, isPublic)
  const answer = await upstream.post(path, request).catch(error => {
    throw withCause(error, lack)
  })
  if (answer === undefined) throw new AreError('not-found', `${lack} It answers no such audit.`)
  return answer
}

async function bodyOf(req: HonoRequest): Promise<unknown> {
  const bytes = Readable.from([Buffer.from(await req.arrayBuffer())])
  const chunks = req.header('content-encoding') === 'gzip' ? bytes.pipe(createGunzip()) : bytes
  const json = await text(atMost(upstreamLimits.auditBytes, 'The audit', chunks)).catch(error => {
    throw new AreError('invalid', `The audit cannot be read (${messageOf(error)}).`)
  })
  return parseBody(json)
}

function checked<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data } = schema.safeParse(body)
  if (data) return data
  throw new AreError('invalid', 'The audit is not in a form that npm sends.')
}

function publicVersions(body: unknown, isPublic: (name: string) => boolean): object {
  return Object.fromEntries(
    Object.entries(checked(bulkSchema, body)).filter(([name]) => isPublic(name)),
  )
}

/** A package of the team stays in the tree under a number, so that what it needs is audited. */
function publicTree(body: unknown, isPublic: (name: string) => boolean): object {
  const numbers = new Map<string, string>()
  const numberFor = (name: string): string => {
    if (!numbers.has(name)) numbers.set(name, `(private ${numbers.size + 1})`)
    return numbers.get(name) as string
  }
  // An alias or an address in place of a version may name anything.
  const plain = (version = ''): string => (/[:/@]/.test(version) ? '0.0.0' : version || '0.0.0')
  const cleaned = (
    { version, dev, requires = {}, dependencies = {} }: Node,
    isOpen: boolean,
  ): Node => ({
    version: isOpen ? plain(version) : '0.0.0',
    dev,
    requires: Object.fromEntries(
      Object.entries(requires).map(([name, range]) =>
        isPublic(name) ? [name, plain(range)] : [numberFor(name), '0.0.0'],
      ),
    ),
    dependencies: Object.fromEntries(
      Object.entries(dependencies).map(([name, node]) => {
        // pnpm lists each workspace under its folder, with this version.
        const isOpen = isPublic(name) && node.version !== '0.0.0'
        return [isOpen ? name : numberFor(name), cleaned(node, isOpen)]
      }),
    ),
  })
  return {
    name: 'project',
    ...cleaned(checked(nodeSchema, body), false),
    install: [],
    remove: [],
    metadata: {},
  }
}
