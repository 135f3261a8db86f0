import { z } from 'zod'
import { peerNamePattern } from '../../../agents/formats/names.ts'

const addressSchema = z
  .string()
  .trim()
  .refine(
    address => address === '' || (/^https?:\/\//i.test(address) && URL.canParse(address)),
    "give a registry's whole address, which starts with https:// or http://",
  )

const reservedNameSchema = z.string().regex(/^(?=.{1,214}$)(@[\w.~-]+\/|@)?[\w~-][\w.~-]*$/, {
  error: 'give a package, such as lodash or @acme/ui, or a whole scope, such as @acme',
})

const peerNameSchema = z
  .string()
  .trim()
  .refine(name => peerNamePattern.test(name), "that is not a peer's name")

const warehouseSchema = z.strictObject({
  cacheMiB: z.number().nonnegative().default(2048),
  pinnedForOthersMiB: z.number().nonnegative().default(2048),
  teamCopiesMiB: z.number().nonnegative().default(8192),
  reserved: z.record(reservedNameSchema, z.array(peerNameSchema)).default({}),
})

export const settings = {
  shape: {
    warehouse: warehouseSchema.prefault({}),
    upstream: addressSchema.default(''),
    publicUrl: addressSchema.default(''),
  },
  explanations: {
    'warehouse.cacheMiB': 'The cap on fetched packages. The last copy in the network stays anyway.',
    'warehouse.pinnedForOthersMiB': 'The room for what other members pin here with --copies.',
    'warehouse.teamCopiesMiB': "The room for copies of other members' team packages.",
    'warehouse.reserved':
      'Who may add a package or a scope, such as "lodash": ["lab-1"], "@acme": ["lab-1", "ci"].\n' +
      'The other peers learn of these, and follow them too.',
    upstream: 'The address of an npm registry for what no peer has. Empty means none.',
    publicUrl: "This peer's registry as other machines reach it, such as https://npm.example/npm/.",
  },
}

export type PackagesSettings = z.output<z.ZodObject<typeof settings.shape>>
