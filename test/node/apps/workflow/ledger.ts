// Signs acts by hand, as a peer that keeps to no rule could.
import { compileProcesses } from '../../../../agents/apps/workflow/formats/tacl/compile.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { peerSigner } from '../../../../crypto/keys.ts'
import { type Act, actOf, shortId, signedAct } from '../../../../node/apps/workflow/record/acts.ts'
import { Log } from '../../../../node/apps/workflow/record/log.ts'
import { runOf } from '../../../../node/apps/workflow/record/rules.ts'
import { inputsOf, type Run } from '../../../../node/apps/workflow/record/run.ts'

const signers = Object.fromEntries(
  ['ann', 'tom', 'jon', 'eve'].map((name, at) => [name, peerSigner(new Uint8Array(32).fill(at))]),
)

export const keyOf = (name: string) => signers[name].publicKey

const fileOf = (deliverable: string, text: string) => ({
  deliverable,
  name: 'file',
  sizeBytes: text.length,
  hash: hashOf(text),
})

/** One peer's copy of an instance. Ann is its starter. */
export class Ledger {
  constructor(
    readonly log: Log,
    /** Left out by 0.2.0. */
    public rules?: 2,
  ) {}

  /** The holders of the roles are those that the source names. */
  static start(source: string, { rules }: { rules?: 2 } = { rules: 2 }): Ledger {
    const [definition] = compileProcesses(source)
    const cast = definition.roles.map(({ name, holders }) => ({
      role: name,
      people: (holders.length > 0 ? holders : ['ann']).map(keyOf),
    }))
    const files = definition.inputs.map(input => fileOf(input, 'given'))
    const deed = { kind: 'start', nonce: '', title: 'T', definition, cast, standIns: [], files }
    const act = actOf(signedAct.sign(signers.ann, { after: [], at: 0, deed, rules } as any))
    return new Ledger(new Log(shortId('p', act.id), [act]), rules)
  }

  get run(): Run {
    return runOf(this.log)
  }

  /** Each task as `name status`, with its round if that is not the first. */
  get tasks(): string[] {
    return [...this.run.tasks].map(
      ([name, { status, round }]) => `${name} ${status}${round > 1 ? ` ${round}` : ''}`,
    )
  }

  fork(): Ledger {
    return new Ledger(new Log(this.log.instance, this.log.acts), this.rules)
  }

  merge(other: Ledger): this {
    for (const act of other.log.acts) if (this.log.isNext(act)) this.log.add(act)
    return this
  }

  sign(by: string, deed: object): Act {
    const { start, heads, acts } = this.log
    const body = { instance: start.id, after: [...heads], at: acts.length, deed, rules: this.rules }
    const act = actOf(signedAct.sign(signers[by], body as any))
    this.log.add(act)
    return act
  }

  /** A sound answer, but for `changes`. */
  answer(by: string, name: string, changes: object = {}): Act {
    const { run } = this
    const { step, round } = run.tasks.get(name)!
    const text = `${by} ${name} ${round}`
    return this.sign(by, {
      kind: 'answer',
      verdict: step.approval ? 'approve' : 'done',
      task: name,
      round,
      for: keyOf(by),
      saw: inputsOf(run, step).map(({ deliverable, hash }) => ({ deliverable, hash })),
      files: step.approval ? [] : step.provides.map(deliverable => fileOf(deliverable, text)),
      ...changes,
    })
  }

  reject(by: string, name: string, to?: string): Act {
    return this.answer(by, name, { verdict: 'reject', comment: 'No.', files: [], to })
  }

  isFinal(act: Act): boolean {
    return this.faultOf(act) === 'none' && !this.run.provisional.has(act.id)
  }

  faultOf(act: Act): string {
    return this.run.history.find(line => line.act.id === act.id)!.fault ?? 'none'
  }
}
