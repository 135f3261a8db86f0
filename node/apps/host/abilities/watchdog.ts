import { type ChildProcess, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import type { Log } from '../../../platform/log.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { abilityLimits } from '../limits.ts'

/** A line of JSON to the watchdog. */
export type Notice = { mark: string; group?: number | undefined; hasEnded?: true }

/**
 * A process that ends the peer's commands once the peer is gone, `kill -9` included: the system
 * then closes its input. Notices wait in the pipe, so no command waits for it to start.
 */
export class Watchdog {
  private readonly watched = new Map<string, Notice>()
  private child: ChildProcess | undefined
  private idle: NodeJS.Timeout | undefined

  constructor(private readonly log: Log) {}

  tell(notice: Notice): void {
    clearTimeout(this.idle)
    if (notice.hasEnded) this.watched.delete(notice.mark)
    else this.watched.set(notice.mark, notice)
    if (this.child) this.send(notice)
    else if (this.watched.size > 0) this.start()
    if (this.watched.size === 0)
      this.idle = setTimeout(() => this.stop(), abilityLimits.watchdogIdleMs).unref()
  }

  /** It ends what it still watches, and exits. */
  stop(): void {
    this.child?.stdin?.end()
    this.child = undefined
  }

  private start(): void {
    // In a session of its own, so that a signal to the peer's group spares it.
    const child = spawn(process.execPath, [distFile('watchdog-worker.js')], {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: {},
      cwd: '/',
      detached: true,
      windowsHide: true,
    })
    const lost = (): void => {
      if (this.child !== child) return
      this.child = undefined
      this.log.warn({}, 'The watchdog of commands has ended. The next command starts another.')
    }
    child.on('error', lost).on('exit', lost).unref()
    ;(child.stdin as Socket | null)?.on('error', lost).unref()
    this.child = child
    for (const notice of this.watched.values()) this.send(notice)
  }

  private send(notice: Notice): void {
    this.child?.stdin?.write(`${JSON.stringify(notice)}\n`)
  }
}
