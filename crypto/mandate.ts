import { z } from 'zod'
import { publicKeySchema } from './keys.ts'
import { SignedKind } from './signed.ts'

/** An owner's word that a peer may control their agents. */
export const signedMandate = new SignedKind('mandate', z.object({ peer: publicKeySchema }))
