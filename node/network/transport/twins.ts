// Two live copies of one home have one key. A member that is linked with one, and is called by the
// other, has the first sign the second's run. Only that proof stops the second, so no member can
// stop a peer by its own word, and a restart is never mistaken for a twin.

import { z } from 'zod'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { type Signed, SignedKind } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import type { FrameOf } from './control.ts'
import type { Session } from './session.ts'
import { within } from './within.ts'

const proofs = new SignedKind('twin', z.object({ laterRun: z.string() }))

export type TwinFrame = FrameOf<'challenge' | 'twin'>

interface Parts {
  self: { key: PublicKey; run: string }
  signer: Signer
  clock: Clock
  /** This peer has signed that it lives, since `witness` was called by a later copy. */
  challenged(witness: PublicKey): void
  /** This peer is the later copy. */
  outlived(witness: PublicKey): void
}

export class Twins {
  private readonly awaited = new WeakMap<Session, Map<string, PromiseWithResolvers<Signed>>>()

  constructor(private readonly parts: Parts) {}

  /** Resolves without a proof if the link ends or stays silent, as that of a dead peer does. */
  async challenge(linked: Session, run: string): Promise<Signed | undefined> {
    const runs = this.awaited.get(linked) ?? new Map<string, PromiseWithResolvers<Signed>>()
    const proof = runs.get(run) ?? Promise.withResolvers<Signed>()
    this.awaited.set(linked, runs.set(run, proof))
    linked.tell({ kind: 'challenge', run })
    const answer = Promise.race([proof.promise, linked.ended.then(() => undefined)])
    const isInTime = await within(this.parts.clock, networkLimits.twinMs, answer)
    runs.delete(run)
    return isInTime ? answer : undefined
  }

  /** Throws a `Rejection` if a proof is forged. */
  hear(session: Session, frame: TwinFrame): void {
    const { self, signer } = this.parts
    if (frame.kind === 'twin') {
      const { laterRun } = proofs.open(frame.proof)
      if (frame.proof.signer === session.peer)
        this.awaited.get(session)?.get(laterRun)?.resolve(frame.proof)
      else if (frame.proof.signer === self.key && laterRun === self.run)
        this.parts.outlived(session.peer)
    } else if (frame.run !== self.run) {
      session.tell({ kind: 'twin', proof: proofs.sign(signer, { laterRun: frame.run }) })
      this.parts.challenged(session.peer)
    }
  }
}
