// A pin's copies on other peers: the calls, and the side that keeps them.
import pLimit from 'p-limit'
import { z } from 'zod'
import type { PublicKey } from '../../../../../crypto/keys.ts'
import { signedSchema } from '../../../../../crypto/signed.ts'
import { AreError } from '../../../../errors.ts'
import { defineCall } from '../../../../kernel/base/calls.ts'
import { MiB } from '../../../../limits.ts'
import type { Component } from '../component.ts'
import { integritySchema, openReceipt, type Receipt } from '../receipt.ts'
import { hasSay } from '../trust.ts'
import type { Warehouse } from '../warehouse.ts'
import type { UpkeepParts } from './parts.ts'
import { type Register, sizeOf } from './register.ts'

/** The `name@version` that was pinned. */
const pinSchema = z.string().regex(/^[!-~]{3,471}$/)

export const pinCopy = defineCall({
  name: 'package-pin',
  request: z.object({ pin: pinSchema, receipt: signedSchema }),
  answer: z.object({}),
})

export const unpinCopies = defineCall({
  name: 'package-unpin',
  request: z.object({ pin: pinSchema, except: z.array(integritySchema) }),
  answer: z.object({}),
})

/** A tarball's label says which pin keeps it, and for another peer's pin, whose that is. */
export function labelOf(pin: string, peer: PublicKey): string {
  return `${pin} ${peer}`
}

export function partsOfLabel(label: string): { pin: string; peer: PublicKey | undefined } {
  const [pin = '', peer] = label.split(' ')
  return { pin, peer }
}

/** The tarballs move to the cache, unless they were added or another pin keeps them. */
export function release(
  warehouse: Warehouse,
  register: Register,
  label: string,
  except: string[] = [],
): void {
  const kept = new Set(except)
  for (const held of register.pinned()) {
    if (held.pins.includes(label) && !kept.has(held.integrity)) warehouse.unpin(held, label)
  }
}

export function hostPins(parts: UpkeepParts, register: Register): void {
  const { host, warehouse, exchange, settings, halted } = parts
  const here = host.members.self.name
  // So that an unpin cannot overtake a pin, and two pins cannot both take the last room.
  const inOrder = pLimit(1)

  function checkRoom(wanted: Receipt): void {
    const isForOthers = ({ pins }: Component): boolean => pins.some(it => partsOfLabel(it).peer)
    const held = warehouse.tarball(wanted)
    if (held && (held.added || isForOthers(held))) return
    const takenBytes = sizeOf(register.pinned().filter(it => !it.added && isForOthers(it)))
    const roomMiB = settings().pinnedForOthersMiB
    if (takenBytes + wanted.sizeBytes <= roomMiB * MiB) return
    const message = `${here} has only ${roomMiB} MiB for others' pins. Raise warehouse.pinnedForOthersMiB there.`
    throw new AreError('forbidden', message)
  }

  host.calls.serve(pinCopy, ({ pin, receipt }, from) => {
    if (!hasSay(host, from)) throw new AreError('forbidden', `${here} keeps no pins for guests.`)
    const wanted = openReceipt(receipt)
    return inOrder(async () => {
      checkRoom(wanted)
      const { name, version, integrity, sizeBytes } = wanted
      const held = await exchange.obtain(name, version, { integrity, signal: halted })
      if (held.sizeBytes !== sizeBytes) checkRoom({ ...wanted, sizeBytes: held.sizeBytes })
      if (!warehouse.claim(held, { pin: labelOf(pin, from) }))
        throw new AreError('conflict', `${name}@${version} has just been removed at ${here}.`)
      await host.store.durable()
      return {}
    })
  })

  host.calls.serve(unpinCopies, ({ pin, except }, from) =>
    inOrder(async () => {
      release(warehouse, register, labelOf(pin, from), except)
      await host.store.durable()
      return {}
    }),
  )
}
