// Which acts an instance's log takes. Whether an act then counts is for `rules.ts`.

import type { Hash } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { workflowLimits as limits } from '../limits.ts'
import { type Act, filesOf, isAct, shortId } from './acts.ts'

type Share = typeof limits.perPerson

/** The acts of one instance in the order in which they came here. */
export class Log {
  readonly acts: Act[] = []
  readonly ids = new Set<Hash>()
  /** The acts that no other names yet. */
  readonly heads = new Set<Hash>()
  /** Everyone who has ever had a part, with what they have added. */
  readonly people = new Map<PublicKey, Share>()

  constructor(
    readonly instance: string,
    acts: readonly Act[] = [],
  ) {
    for (const act of acts) this.add(act)
  }

  get start(): Act<'start'> {
    return this.acts[0] as Act<'start'>
  }

  /** False for an act that it has, and for one that has outrun an earlier act. */
  isNext(act: Act): boolean {
    return !this.ids.has(act.id) && act.after.every(id => this.ids.has(id))
  }

  /** Whether the signer of an act had the other one. */
  hadSeen(act: Act, other: Act): boolean {
    const knowing = new Set([other.id])
    for (const { id, after } of this.acts) if (after.some(it => knowing.has(it))) knowing.add(id)
    return act.after.some(id => knowing.has(id))
  }

  /** In an instance that began under the present rules, no signer can choose the earlier ones. */
  hasPresentRules(act: Act): boolean {
    return (act.rules ?? this.start.rules) !== undefined
  }

  /** Agents sign by themselves only within half of a share, so that the person keeps the rest. */
  hasRoomForAgents(person: PublicKey): boolean {
    const { acts = 0, bytes = 0 } = this.people.get(person) ?? {}
    return 2 * acts < limits.perPerson.acts && 2 * bytes < limits.perPerson.bytes
  }

  add(act: Act): void {
    if (this.acts.length === 0) this.checkStart(act)
    else this.checkSequel(act)
    this.acts.push(act)
    this.ids.add(act.id)
    for (const id of act.after) this.heads.delete(id)
    this.heads.add(act.id)
    for (const key of this.broughtInBy(act))
      if (!this.people.has(key)) this.people.set(key, { acts: 0, bytes: 0, fileBytes: 0 })
    if (this.people.size > limits.acceptedPeople) throw tooManyPeople()
    this.charge(act)
  }

  private checkStart(act: Act): void {
    if (!isAct(act, 'start') || shortId('p', act.id) !== this.instance)
      throw new AreError('invalid', `That is not the start of ${this.instance}.`)
  }

  private checkSequel(act: Act): void {
    if (isAct(act, 'start') || act.instance !== this.start.id || act.after.length === 0)
      throw new AreError('invalid', `That act is not one of ${this.instance}.`)
    if (!this.people.has(act.by))
      throw new AreError('forbidden', `The signer of that act has no part in ${this.instance}.`)
  }

  private broughtInBy({ by, deed }: Act): PublicKey[] {
    if (deed.kind === 'start')
      return [by, ...deed.cast.flatMap(role => role.people), ...deed.standIns.map(it => it.by)]
    const isStarter = by === this.start.by
    if (deed.kind === 'assign' && isStarter) return deed.people
    return deed.kind === 'stand-in' && deed.by && (isStarter || by === deed.for) ? [deed.by] : []
  }

  private charge(act: Act): void {
    const share = this.people.get(act.by) as Share
    const most = limits.perPerson
    share.acts++
    share.bytes += act.signed.bytes.length
    share.fileBytes += filesOf(act).reduce((sum, file) => sum + file.sizeBytes, 0)
    const ends = act.by === this.start.by && ['cancel', 'witness'].includes(act.deed.kind)
    const spare = ends ? limits.closingActs : 0
    const fits =
      share.acts <= most.acts + spare &&
      share.bytes <= most.bytes + spare * 4 * limits.textChars &&
      share.fileBytes <= most.fileBytes &&
      act.signed.bytes.length <= limits.parcelBytes
    if (fits) return
    throw new AreError(
      'conflict',
      `One person may add ${most.acts} acts, ${most.bytes / MiB} MiB of text and ${most.fileBytes / MiB} MiB of files to a process, and ${this.instance} is at that limit. Start it anew.`,
    )
  }
}

export function tooManyPeople(): AreError {
  return new AreError('conflict', `At most ${limits.people} people can take part in a process.`)
}
