import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { type Hash, hashSchema } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { type Signed, signedSchema } from '../../../../crypto/signed.ts'
import { AreError } from '../../../errors.ts'
import { Maps } from '../../../platform/store/maps.ts'
import { keyOf, Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import { type Act, actOf, type Deed, instanceSchema, shortId, signedAct } from './acts.ts'
import { Log, tooManyPeople } from './log.ts'
import { faultOf, runOf } from './rules.ts'
import type { Run } from './run.ts'

const mostActs = limits.acceptedPeople * limits.perPerson.acts + limits.closingActs

/** Some acts of one instance, each after those that it names. */
export const parcelSchema = z.object({
  instance: instanceSchema,
  acts: z.array(signedSchema).max(mostActs),
})
export type Parcel = z.infer<typeof parcelSchema>

export const holdingsSchema = z.array(hashSchema).max(mostActs)

/** What is asked of every instance at each change, so that those which have ended stay on disk. */
export interface Header {
  instance: string
  title: string
  starter: PublicKey
  startedAt: number
  people: PublicKey[]
  acts: number
  last: Hash
  /** When that act came here. */
  changedAt: number
  isActive: boolean
  /** Every answer that counts is final. */
  isWitnessed: boolean
}

/** The instances that this peer has a part in. */
export class Records {
  private readonly headers: Maps<Header>
  private readonly acts: Table<Signed>
  private readonly runs = new LRUCache<string, Run>({
    maxSize: limits.cachedBytes,
    sizeCalculation: ({ log }) => log.acts.reduce((sum, act) => sum + act.signed.bytes.length, 0),
  })

  constructor(
    private readonly host: AppHost,
    private readonly onChange: () => void,
  ) {
    this.headers = new Maps(host.store, 'workflow-instance')
    this.acts = new Table(host.store, 'workflow-act')
  }

  /** The newest first. */
  list(): Header[] {
    const headers = this.headers.entries('').map(([, header]) => header)
    return headers.sort((a, b) => b.startedAt - a.startedAt)
  }

  active(): Run[] {
    return this.list().flatMap(({ instance, isActive }) => (isActive && this.get(instance)) || [])
  }

  /** Those with an answer that is not final. */
  unsettled(): Run[] {
    return this.list().flatMap(it => (!it.isWitnessed && this.get(it.instance)) || [])
  }

  startedHere(): Run[] {
    return this.active().filter(run => run.starter === this.host.members.self.key)
  }

  header(instance: string): Header | undefined {
    return this.headers.get('', instance)
  }

  get(instance: string): Run | undefined {
    const header = this.header(instance)
    if (!header) return undefined
    // A turn that was refused takes its writes back, but not what is cached.
    const cached = this.runs.get(instance)
    const { acts = [] } = cached?.log ?? {}
    if (acts.length === header.acts && acts.at(-1)?.id === header.last) return cached
    const stored = Array.from({ length: header.acts }, (_, at) =>
      actOf(this.acts.require(keyOf(instance, at))),
    )
    const run = runOf(new Log(instance, stored))
    this.runs.set(instance, run)
    return run
  }

  /** Signs in this person's name, and throws if the act would not count. It stores nothing. */
  sign(run: Run | undefined, deed: Deed): Parcel & { id: Hash } {
    const { signer, clock } = this.host
    const after = [...(run?.log.heads ?? [])]
    const at = Math.floor(clock.now())
    const body = { instance: run?.log.start.id, after, at, deed, rules: 2 as const }
    const act = actOf(signedAct.sign(signer, body))
    const fault = run && faultOf(run, act)
    if (fault) throw new AreError('conflict', fault)
    const parcel = { instance: run?.instance ?? shortId('p', act.id), acts: [act.signed] }
    const { size } = this.merged(parcel).people
    if (size > Math.max(limits.people, run?.log.people.size ?? 0)) throw tooManyPeople()
    return { ...parcel, id: act.id }
  }

  /** The log as it would be with a parcel's acts. Throws if one of them is forged or does not fit. */
  merged({ instance, acts }: Parcel): Log {
    const log = new Log(instance, this.get(instance)?.log.acts)
    try {
      for (const signed of acts) {
        const act = actOf(signed)
        if (!log.isNext(act)) continue
        signedAct.open(signed)
        if (log.acts.length === 0) this.admit(act)
        log.add(act)
      }
    } catch (error) {
      throw error instanceof Rejection ? new AreError('invalid', error.message) : error
    }
    return log
  }

  add(parcel: Parcel): void {
    const { instance } = parcel
    const log = this.merged(parcel)
    const had = this.header(instance)?.acts ?? 0
    if (log.acts.length === had) return
    for (const [at, act] of log.acts.entries())
      if (at >= had) this.acts.put(keyOf(instance, at), act.signed)
    const run = runOf(log)
    this.runs.set(instance, run)
    this.headers.put('', instance, {
      instance,
      title: run.start.title,
      starter: run.starter,
      startedAt: log.start.at,
      people: [...log.people.keys()],
      acts: log.acts.length,
      last: (log.acts.at(-1) as Act).id,
      changedAt: this.host.clock.now(),
      isActive: run.status === 'active',
      isWitnessed: run.provisional.size === 0,
    })
    this.onChange()
  }

  forget({ instance, acts }: Header): void {
    for (let at = 0; at < acts; at++) this.acts.delete(keyOf(instance, at))
    this.headers.delete('', instance)
    this.runs.delete(instance)
    this.onChange()
  }

  private admit({ by }: Act): void {
    const { members } = this.host
    if (members.ever(by)?.level !== 'member')
      throw new AreError('forbidden', 'Only a member may start a process. A guest may not.')
    if (this.list().filter(({ starter }) => starter === by).length < limits.keptInstances) return
    throw new AreError(
      'conflict',
      `${members.self.name} keeps ${limits.keptInstances} processes of ${this.host.nameOf(by)}, which is the limit. Use \`are workflow forget\` there.`,
    )
  }
}
