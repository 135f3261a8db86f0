// Copying as the peer's user asks for it, and as an agent does.
import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { type Invocation, operationOn } from '../../../doors/api/operation.ts'
import { AreError } from '../../../errors.ts'
import { defineMethod, type ServiceMethod } from '../../../kernel/turns/services.ts'
import { fileLimits } from '../limits.ts'
import type { HostParts } from '../parts.ts'
import type { Copier } from './copier.ts'
import { asOwnError } from './ends.ts'
import type { Copied, CopyProgress } from './messages.ts'
import { type Place, type SharePlace, sharePlaceOf } from './place.ts'

type CopyParts = HostParts & { copier: Copier }

const sideSchema = z.string().max(fileLimits.pathChars)

export const cp = operationOn<CopyParts>()({
  summary: 'Copy a file or a folder between machines',
  input: z.object({
    source: sideSchema.describe('An absolute path, or PEER:SHARE/PATH.'),
    target: sideSchema.describe('Likewise. With a / at its end, it is the folder to copy into.'),
  }),
  run(
    input,
    { host, copier, signal, progress }: CopyParts & Invocation<CopyProgress>,
  ): Promise<Copied> {
    const { name, owner } = host.members.self
    const asker = { agent: `User@${name}`, owner, visited: [] }
    const [source, target] = [placeOf(input.source), placeOf(input.target)]
    return copier
      .copy({ source, target, asker, signal, onProgress: progress, waits: false })
      .catch(error => {
        throw asOwnError(error)
      })
  },
})

export function copyMethod(copier: Pick<Copier, 'copy'>): ServiceMethod {
  return defineMethod({
    kind: 'job',
    level: 'member',
    args: z.tuple([sideSchema, sideSchema]),
    changes: () => true,
    // A job starts again with its peer, when the links are not up yet.
    run: async ([source, target], { agent, owner, visited }, signal) =>
      copier.copy({
        ...{ source: inShare(source), target: inShare(target) },
        ...{ asker: { agent, owner, visited }, signal, waits: true },
      }),
  })
}

function placeOf(text: string): Place {
  return isAbsolute(text) && !text.includes('\0') ? { local: text } : inShare(text)
}

function inShare(text: string): SharePlace {
  const place = sharePlaceOf(text)
  if (place) return place
  throw new AreError('invalid', `${JSON.stringify(text)} is not of the form PEER:SHARE/PATH.`)
}
