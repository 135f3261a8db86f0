import { z } from 'zod'
import { peerNamePattern } from '../../agents/formats/names.ts'
import { publicKeySchema } from '../../crypto/keys.ts'
import { type Policy, policySchema } from '../kernel/security/policy.ts'

/** An application's part of `config.jsonc`. */
export interface ConfigSections<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** Every section has a default. */
  shape: Shape
  /** By dotted key. A new file has each as a comment above its setting. */
  explanations: Record<string, string>
}

export type Config = Policy & Record<string, unknown>

/** The way to one setting. */
export type KeyPath = string[]

const policyExplanations = {
  access: 'The levels are "owner" (you), "member" and "guest". An agent has its owner\'s level.',
  'access.arrive': 'The lowest level whose agents may come here.',
  'access.control': "The lowest level that may control other owners' agents while they are here.",
  'access.levels':
    'Levels that differ from the invitation\'s, such as "lab-2": "guest".\n' +
    'The level "owner" goes by an owner\'s key, which `are access PEER owner` writes.',
  'access.services':
    'The lowest level for a service or one method, such as "files.read": "member".\n' +
    'That of a service leaves out its methods whose own level is "owner".',
  credits: 'What other owners may use here. You pay nothing. `are credits` shows the balances.',
  'credits.enabled': 'A team that trusts each other can set this to false.',
  'credits.member': 'The budget of each owner who is a member.',
  'credits.member.capacity': 'The most credits that can be saved up.',
  'credits.member.refillPerSecond':
    'Without credits, turns and mail wait, and arrivals are refused.',
  'credits.member.storageMiB': 'Arrivals and turns that would store more are refused.',
  'credits.member.agents': 'How many of its agents may be here at once.',
  'credits.guest': 'The budget of each owner who is a guest.',
  'credits.prices': 'In credits.',
}

/** What `config.jsonc` may hold: the kernel's policy, and each application's sections. */
export class ConfigFormat {
  readonly schema: z.ZodType<Config>
  readonly defaults: Config
  readonly explanations: Record<string, string> = { ...policyExplanations }

  constructor(sections: ConfigSections[]) {
    const shape: object = Object.assign({}, ...sections.map(({ shape }) => shape))
    this.schema = policySchema.extend(shape as Record<never, never>).superRefine(checkLevels)
    this.defaults = this.schema.parse({})
    Object.assign(this.explanations, ...sections.map(({ explanations }) => explanations))
  }

  /** Splits `credits.guest.capacity`. In a map of plain values the rest is one name, dots and all. */
  pathOf(key: string): KeyPath {
    const words = key.split('.')
    const depth = words.findIndex(
      (_, index) =>
        this.isMap(words.slice(0, index)) && this.keysAt(words.slice(0, index + 1)).length === 0,
    )
    return depth < 0 ? words : [...words.slice(0, depth), words.slice(depth).join('.')]
  }

  /** Whether the user chooses the keys there. */
  isMap(path: readonly PropertyKey[]): boolean {
    return this.schemaAt(path) instanceof z.ZodRecord
  }

  /** What to say of a key that the format lacks. */
  unknownKey(path: readonly PropertyKey[]): string {
    const parent = path.slice(0, -1)
    const known = this.keysAt(parent)
    const hint =
      known.length > 0 ? `. ${parent.join('.') || 'The file'} has: ${known.join(', ')}` : ''
    return `There is no setting ${path.join('.')}${hint}`
  }

  private keysAt(path: readonly PropertyKey[]): string[] {
    const schema = this.schemaAt(path)
    return schema instanceof z.ZodObject ? Object.keys(schema.shape) : []
  }

  private schemaAt(path: readonly PropertyKey[]): unknown {
    return path.reduce<unknown>((outer, key) => {
      if (outer instanceof z.ZodRecord) return outer.valueType
      const inner = outer instanceof z.ZodObject ? valueAt(outer.shape, [key]) : undefined
      return inner instanceof z.ZodDefault || inner instanceof z.ZodPrefault
        ? inner.unwrap()
        : inner
    }, this.schema)
  }
}

function checkLevels({ access }: Policy, context: z.RefinementCtx): void {
  const names = new Set<string>()
  for (const [who, level] of Object.entries(access.levels)) {
    if (publicKeySchema.safeParse(who).success) continue
    const refuse = (message: string): void =>
      context.addIssue({ code: 'custom', path: ['access', 'levels', who], message })
    if (!peerNamePattern.test(who)) refuse("that is neither a peer's name nor an owner's key")
    else if (names.has(who.toLowerCase())) refuse('that peer is named twice. Keep one')
    else if (level === 'owner') {
      refuse(
        `a name can pass to another machine, so the level owner goes by an owner's key. \`are access ${who} owner\` writes that key`,
      )
    }
    names.add(who.toLowerCase())
  }
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce(
    (value, key) =>
      isSection(value) && Object.hasOwn(value, key) ? value[String(key)] : undefined,
    root,
  )
}

export function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
