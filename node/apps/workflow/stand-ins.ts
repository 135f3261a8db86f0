import { z } from 'zod'
import { type PublicKey, publicKeySchema } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { type Signed, SignedKind, signedSchema } from '../../../crypto/signed.ts'
import { defineCall } from '../../kernel/base/calls.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { AppHost } from '../app-host.ts'

/** A person's own word on who stands in for them. The higher serial replaces the lower. */
const signedNotice = new SignedKind(
  'workflow stand-in',
  z.object({ by: publicKeySchema.optional(), serial: countSchema }),
)

const tellNotices = defineCall({
  name: 'stand-ins',
  request: z.object({ notices: z.array(signedSchema) }),
  answer: z.object({}),
})

export interface Naming {
  by?: PublicKey
  /** The serial of the person's notice. Absent if this peer's person named one for them. */
  notice?: number
}

/** Who stands in for whom. Every member passes notices on, so they arrive while their signer is off. */
export class StandIns {
  /** Both maps have an empty name, and their keys are those who are stood in for. */
  private readonly notices: Maps<Signed>
  /** For the processes that this peer starts, until that person's next notice. `null` is nobody. */
  private readonly namedHere: Maps<PublicKey | null>

  constructor(
    private readonly host: AppHost,
    private readonly onChange: () => void,
  ) {
    this.notices = new Maps(host.store, 'workflow-stand-in-notice')
    this.namedHere = new Maps(host.store, 'workflow-stand-in')
    host.calls.serve(tellNotices, ({ notices }, from) => {
      if (this.isMember(from)) this.take(notices)
      return {}
    })
    host.signals.overhear(topic => {
      if (topic.startsWith('link:')) this.tell([topic.slice('link:'.length) as PublicKey])
    })
    // 0.2.0 kept a person's own stand-in among the others, and told nobody.
    const own = this.namedHere.get('', host.members.self.key)
    if (own) host.tasks.detach(() => this.declare(own, this.nextSerial()))
  }

  /** What holds in a process that starts here now. */
  of(absent: PublicKey): Naming {
    const named = this.namedHere.get('', absent)
    const naming = named === undefined ? this.noticeOf(absent) : { by: named ?? undefined }
    return naming.by && !this.isMember(naming.by) ? { notice: naming.notice } : naming
  }

  noticeOf(absent: PublicKey): Naming {
    const signed = this.notices.get('', absent)
    if (!signed) return {}
    const { by, serial } = signedNotice.read(signed)
    return { by, notice: serial }
  }

  /** From the date, so that a peer which is restored from a backup outranks its lost notices. */
  nextSerial(): number {
    const { notice = 0 } = this.noticeOf(this.host.members.self.key)
    return Math.max(notice + 1, Math.floor(this.host.clock.now()))
  }

  declare(by: PublicKey | undefined, serial: number): void {
    this.take([signedNotice.sign(this.host.signer, { by, serial })])
  }

  nameFor(absent: PublicKey, by: PublicKey | undefined): void {
    this.namedHere.put('', absent, by ?? null)
  }

  private take(notices: Signed[]): void {
    let isNews = false
    for (const signed of notices.filter(({ signer }) => this.isMember(signer))) {
      const { notice: held = -1 } = this.noticeOf(signed.signer)
      if (signedNotice.read(signed).serial <= held) continue
      signedNotice.open(signed)
      this.notices.put('', signed.signer, signed)
      this.namedHere.delete('', signed.signer)
      isNews = true
    }
    if (!isNews) return
    this.onChange()
    this.tell(this.host.members.all().map(({ key }) => key))
  }

  private tell(peers: PublicKey[]): void {
    const { calls, members, tasks } = this.host
    if (this.notices.size('') === 0) return
    tasks.detach(async () => {
      const notices = this.notices.entries('').map(([, signed]) => signed)
      const hearers = peers.filter(
        key => key !== members.self.key && this.isMember(key) && calls.canReach(key),
      )
      await Promise.all(hearers.map(key => calls.attempt(key, tellNotices, { notices })))
    })
  }

  private isMember(key: PublicKey): boolean {
    return this.host.members.get(key)?.level === 'member'
  }
}
