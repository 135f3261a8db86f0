// What one message changes, and its reply. Nothing is stored here.
import { Aliases } from '../../../../agents/apps/workflow/formats/tacl/aliases.ts'
import { solve } from '../../../../agents/apps/workflow/formats/tacl/asking.ts'
import { type Entity, entityKey } from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { TaclError } from '../../../../agents/apps/workflow/formats/tacl/error.ts'
import { taclLimits } from '../../../../agents/apps/workflow/formats/tacl/limits.ts'
import { guardOf, type LiveFacts } from '../../../../agents/apps/workflow/formats/tacl/live.ts'
import { readTacl } from '../../../../agents/apps/workflow/formats/tacl/reader.ts'
import {
  refusal,
  replyTo,
  type TaclReply,
} from '../../../../agents/apps/workflow/formats/tacl/reply.ts'
import {
  answeringTime,
  isOutdated,
  type Stamp,
} from '../../../../agents/apps/workflow/formats/tacl/stamp.ts'
import {
  type Utterance,
  utteranceOf,
} from '../../../../agents/apps/workflow/formats/tacl/utterance.ts'
import { writeEntity } from '../../../../agents/apps/workflow/formats/tacl/writer.ts'
import { AreError } from '../../../errors.ts'
import { type Changes, type Memory, slotOf, type Told } from './memory.ts'

export interface Occasion {
  memory: Memory
  held: ReadonlyMap<string, Told>
  live: LiveFacts
  nowMs: number
  teller: string
  /** The teller is this peer's owner. */
  isOwner: boolean
}

export interface Heard {
  reply: TaclReply
  changes: Changes
}

/** Roughly what a record costs beyond its words. */
const recordChars = 64

export function hear(text: string, occasion: Occasion): Heard {
  const { memory, live, nowMs } = occasion
  const { stamp, told, asked } = read(text, occasion)
  const changes = changesFor(told, occasion)
  if (!changes) return { reply: refusal('outdated'), changes: new Map() }
  if (changes.size > 0) checkRoom(heldAfter(changes, occasion), occasion)
  const solutions = asked.length > 0 ? solve(memory.knowledge(live, changes), asked) : [new Map()]
  return { reply: replyTo(asked, solutions, stamp && answeringTime(stamp, nowMs)), changes }
}

function heldAfter(changes: Changes, { held }: Occasion): Told[] {
  const after = [...changes.values()].filter(each => each !== undefined)
  for (const [slot, told] of held) if (!changes.has(slot)) after.push(told)
  return after
}

/** Takes back what the text tells. */
export function forget(text: string, occasion: Occasion): Heard {
  const { told, asked } = read(text, occasion)
  if (asked[0])
    throw new TaclError('Name what to forget, with no question or variable.', asked[0].at)
  const aliases = new Aliases(occasion.memory.aliases())
  const keys = new Set(told.map(({ fact }) => entityKey(fact)))
  const changes: Changes = new Map()
  for (const [slot, { fact, teller }] of occasion.held) {
    if (!keys.has(entityKey(aliases.normal(fact)))) continue
    if (!occasion.isOwner && teller !== occasion.teller) {
      const message = `Someone else told this: ${writeEntity(fact)}. Only they and the peer's owner may take it back.`
      throw new AreError('forbidden', message)
    }
    changes.set(slot, undefined)
  }
  return { reply: changes.size > 0 ? replyTo([], [new Map()]) : refusal('unknown'), changes }
}

function read(text: string, { memory }: Occasion): Utterance {
  const sentences = readTacl(text)
  if (sentences.length === 0)
    throw new TaclError('The message is empty. Tell something, or ask, as in: _what be process?')
  return utteranceOf(sentences, memory.aliases())
}

/** Nothing, if a newer message has said otherwise. */
function changesFor(told: Utterance['told'], occasion: Occasion): Changes | undefined {
  const { memory, held, live, nowMs, teller } = occasion
  const forbidden = guardOf(live)
  const changes: Changes = new Map()
  for (const { fact, stamp = { utcMs: nowMs } } of told) {
    const name = forbidden(fact)
    if (name) throw notForTelling(fact, name)
    checkClock(stamp, nowMs)
    const slot = slotOf(fact)
    const before = changes.get(slot) ?? held.get(slot)
    const isSame = before && entityKey(before.fact) === entityKey(fact)
    if (before && isOutdated(stamp, before.stamp)) {
      if (isSame) continue
      return undefined
    }
    changes.set(slot, isSame ? { ...before, stamp } : memory.record(fact, stamp, teller))
  }
  return changes
}

/** A time to come would outrank every true one until then. */
function checkClock(stamp: Stamp, nowMs: number): void {
  if (!('utcMs' in stamp) || stamp.utcMs <= nowMs + taclLimits.tolerableMs) return
  const [stamped, now] = [stamp.utcMs, nowMs].map(timeMs => new Date(timeMs).toISOString())
  const message = `The message is stamped ${stamped}, and it is only ${now} here. Clocks may differ by ${taclLimits.tolerableMs / 1000} s.`
  throw new AreError('forbidden', message)
}

function checkRoom(after: Told[], { teller, isOwner }: Occasion): void {
  const charsOf = (all: Told[]): number =>
    all.reduce((sum, { fact }) => sum + entityKey(fact).length + recordChars, 0)
  const { keptChars, keptCharsOfMember } = taclLimits
  const isFull =
    charsOf(after) > keptChars ||
    (!isOwner && charsOf(after.filter(told => told.teller === teller)) > keptCharsOfMember)
  if (!isFull) return
  const message = `A peer keeps ${keptChars} characters of what it is told, and ${keptCharsOfMember} from any one member. Make room with \`are tacl --forget\`.`
  throw new AreError('forbidden', message)
}

function notForTelling(fact: Entity, name: Entity): AreError {
  const message = `Telling cannot make this true: ${writeEntity(fact)}. The workflow keeps ${writeEntity(name)}. Roles are given with \`are workflow assign\`, and work is finished with \`are done\`, \`are approve\` or \`are reject\`.`
  return new AreError('forbidden', message)
}
