// The receiving end of mail.
import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { positionSchema } from '../../../migration/position.ts'
import { mailLimits } from '../../limits.ts'
import { defineCall } from '../calls.ts'
import type { Core } from '../core.ts'
import { isDesk, isHad } from '../directory/desks.ts'
import { agentNameSchema, idOf, isFrozen } from '../persistence/resident.ts'
import { letterSchema, senderSchema } from './letter.ts'

export const deliver = defineCall({
  name: 'deliver',
  request: z.object({
    to: z.object({ name: agentNameSchema, born: countSchema }),
    sender: senderSchema,
    letters: z.array(letterSchema).min(1).max(mailLimits.batch.letters),
  }),
  answer: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('taken'), through: countSchema, forgotten: z.boolean() }),
    /** None of the letters was taken. The sender keeps them, and follows the agent. */
    z.object({ kind: z.literal('elsewhere'), position: positionSchema.optional() }),
  ]),
})

export function serveDeliveries(core: Core): void {
  core.calls.serve(deliver, ({ to, sender, letters }) => {
    const { members, residents, inboxes, positions } = core
    const id = idOf(to)
    if (isDesk(to.name) && homeOf(to.name) === members.self.name) {
      if (isHad(to.name)) {
        core.dock.receive(sender, letters)
        return { kind: 'taken', through: letters.at(-1)?.seq ?? 0, forgotten: false } as const
      }
      const intake = inboxes.accept(id, sender, letters)
      for (let message = inboxes.shift(id); message; message = inboxes.shift(id)) {
        core.userDesk.take(message)
      }
      return { kind: 'taken', ...intake } as const
    }
    const resident = residents.get(id)
    if (!resident || resident.ended || isFrozen(resident)) {
      return { kind: 'elsewhere', position: positions.get(to.name) } as const
    }
    core.scheduler.poke(id)
    return { kind: 'taken', ...inboxes.accept(id, sender, letters) } as const
  })
}
