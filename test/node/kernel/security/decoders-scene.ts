// What the tests of decoders mutate.
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import type { Random } from '../../../simulation/world/random.ts'

/** Has something in every part of a snapshot, if its correspondent is away. */
export class Laden extends RootAgent {
  start(to) {
    this.state = { notes: [1] }
    this.send(to, { performative: 'inform', content: 1, replyTo: this.name })
    this.ask(to, 2, 'note', { timeoutMs: 2000 })
    this.after(1500, 'note', 3)
    this.after(0, 'stumble')
    this.log('Packed')
    this.checkpoint()
  }

  onMessage(message) {
    this.reply(message, { performative: 'inform', content: 4 })
  }

  note() {
    this.emit(5)
  }

  stumble() {
    throw new Error('Stumbled')
  }
}

const numbers = [0, 1, 2, -1, 0.5, 2 ** 32, Number.MAX_SAFE_INTEGER, 1e300]
const texts = ['', 'x', '{', '\0', '__proto__', 'a', 'HAD@b', 'User@b', 'X1.1@a', 'x'.repeat(5000)]
const oddities = [undefined, null, true, 7, 'x', [], {}, Buffer.of(1)]

function placesIn(holder): [any, string][] {
  if (typeof holder !== 'object' || holder === null || holder instanceof Uint8Array) return []
  return Object.keys(holder).flatMap(key => [[holder, key] as any, ...placesIn(holder[key])])
}

function variantOf(value, random: Random) {
  if (random.chance(0.15)) return random.pick(oddities)
  if (typeof value === 'number') return random.pick([value + 1, ...numbers])
  if (typeof value === 'string') return random.pick(texts)
  if (typeof value === 'boolean') return !value
  if (value instanceof Uint8Array) return garbled(value, random)
  return Array.isArray(value) ? random.pick([[], [...value, ...value]]) : undefined
}

export function garbled(bytes: Uint8Array, random: Random): Uint8Array {
  const at = random.pick([...bytes.keys(), 0])
  return random.chance(0.2)
    ? bytes.subarray(0, at)
    : Buffer.from(bytes).map((byte, index) => (index === at ? ~byte : byte))
}

/** Changes one field, mostly within its type, so that it gets past the schema to the handler. */
export function withFieldChanged(bytes: Uint8Array, random: Random, within?: string): Uint8Array {
  const value: any = unpackTrusted(bytes)
  const places = within && value[within] ? placesIn(value[within]) : []
  const [holder, key] = random.pick(places.length > 0 ? places : placesIn(value))
  holder[key] = variantOf(holder[key], random)
  return pack(value)
}
