import type { Alert, Tool } from '../../../../agents/apps/workflow/formats/views.ts'
import { second } from '../../../limits.ts'
import type { Cancel } from '../../../platform/clock.ts'
import { Maps } from '../../../platform/store/maps.ts'
import { Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import { notify } from './notify-command.ts'

/** An alert, and the time in which it holds. */
export interface Cause {
  alert: Alert
  fromMs: number
  untilMs: number
}

interface Raised {
  alert: Alert
  /** When the notify command is to be run for it. Absent once it has been, or is given up. */
  sendAt?: number
  tries: number
}

export interface Notifier extends Tool {
  /** Why its last run failed. */
  failure?: string
}

/** Acts come in bursts, and one look after them is enough. */
const gatherMs = second / 4

/** Raises each alert once, keeps it while its cause lasts, and gives it to the notify command. */
export class Alerts {
  private readonly raised: Maps<Raised>
  private readonly notifiers: Table<Notifier>
  private next: { atMs: number; cancel: Cancel } | undefined
  private causes: () => Cause[] = () => []
  private isSending = false

  constructor(
    private readonly host: AppHost,
    private readonly onChange: () => void,
  ) {
    this.raised = new Maps(host.store, 'workflow-alert')
    this.notifiers = new Table(host.store, 'workflow-notifier')
  }

  /** Looks at the causes now, after each change, and when one of them begins. */
  follow(causes: () => Cause[]): void {
    const { host } = this
    this.causes = causes
    host.signals.overhear(topic => {
      if (topic === 'workflow') this.reviewBy(host.clock.now() + gatherMs)
    })
    this.reviewBy(host.clock.now() + gatherMs)
  }

  list(): Alert[] {
    return this.raised.entries('').map(([, { alert }]) => alert)
  }

  get notifier(): Notifier | undefined {
    return this.notifiers.get('')
  }

  setNotifier(notifier: Notifier | undefined): void {
    if (notifier) this.notifiers.put('', notifier)
    else this.notifiers.delete('')
    this.onChange()
  }

  /** Runs the notify command, and notes how that went. Resolves with whether it went well. */
  async send(alert: Alert): Promise<boolean> {
    const { notifier, host } = this
    if (!notifier) return true
    const failure = await notify(notifier, alert, host.halted)
    if (host.tasks.stopped) return false
    if (failure) host.log.warn({ alert: alert.kind }, `The notify command: ${failure}`)
    const now = this.notifier
    if (now?.command === notifier.command && now.failure !== failure)
      this.setNotifier({ ...now, failure })
    return failure === undefined
  }

  private reviewBy(atMs: number): void {
    if (atMs >= (this.next?.atMs ?? Infinity)) return
    const { tasks, clock } = this.host
    this.next?.cancel()
    // A timer may stand still while the machine sleeps, so none is long.
    const delayMs = Math.min(atMs - clock.now(), limits.lookMs)
    this.next = { atMs: clock.now() + delayMs, cancel: tasks.after(delayMs, () => this.review()) }
  }

  private review(): void {
    this.next = undefined
    const now = this.host.clock.now()
    const causes = this.causes()
    const holding = causes.filter(it => it.fromMs <= now && now < it.untilMs).map(it => it.alert)
    const ids = new Set(holding.map(alert => alert.id))
    const over = this.raised.keys('').filter(id => !ids.has(id))
    const fresh = holding.filter(({ id }) => !this.raised.get('', id))
    for (const id of over) this.raised.delete('', id)
    for (const alert of fresh)
      this.raised.put('', alert.id, { alert, sendAt: this.notifier && now, tries: 0 })
    if (over.length + fresh.length > 0) this.onChange()

    const sendTimes = this.raised.entries('').flatMap(([, { sendAt }]) => sendAt ?? [])
    if (sendTimes.some(atMs => atMs <= now)) this.host.tasks.detach(() => this.sendDue())
    for (const atMs of [...sendTimes, ...causes.map(it => it.fromMs)])
      if (atMs > now) this.reviewBy(atMs)
  }

  /** One at a time. An alert is marked after its command has run, so a crash repeats and never loses it. */
  private async sendDue(): Promise<void> {
    if (this.isSending) return
    this.isSending = true
    const { clock, tasks } = this.host
    try {
      for (const id of this.raised.keys('')) {
        const { alert, sendAt = Infinity, tries = 0 } = this.raised.get('', id) ?? {}
        if (!alert || sendAt > clock.now()) continue
        const pauseMs = (await this.send(alert)) ? undefined : limits.notifyPausesMs[tries]
        if (tasks.stopped) return
        const again = pauseMs && clock.now() + pauseMs
        this.raised.put('', id, { alert, sendAt: again, tries: tries + 1 })
      }
    } finally {
      this.isSending = false
      this.reviewBy(clock.now())
    }
  }
}
