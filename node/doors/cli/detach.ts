import { fork } from 'node:child_process'
import { once } from 'node:events'
import { closeSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { AreError, type ErrorCode } from '../../errors.ts'
import type { Home } from '../../home/layout.ts'
import { backgroundLimits, second } from '../../limits.ts'
import { distFile } from '../../platform/sandbox/dist-file.ts'
import { allocatorSettings } from './allocator.ts'
import { openLogFile } from './log-file.ts'

/** What `are up` says once the peer is ready. */
export interface Started {
  ready: {
    name: string
    peerId: string
    addresses: string[]
    api: string
    fipaHttp?: string
    pid: number
    problem?: string
  }
  listening: string[]
  isAlone: boolean
}

type Report = Started | { failure: { code: ErrorCode; message: string } }

/** In the peer: tells the `are up --detach` that started it, if one did and is still there. */
export function reportToStarter(report: Report): void {
  process.send?.(report, () => {})
}

/** Runs this same command in a process that outlives it and its terminal. */
export async function startDetached(home: Home): Promise<Started> {
  const log = openLogFile(home)
  const args = process.argv.slice(2).map(word => (word === '--detach' ? '--unattended' : word))
  const child = fork(distFile('are.js'), args, {
    detached: true,
    env: { ...allocatorSettings, ...process.env },
    stdio: ['ignore', log, log, 'ipc'],
  })
  closeSync(log)
  const failure = (code: ErrorCode, what: string): Report => ({
    failure: { code, message: `${what} Its log is ${home.log}.` },
  })
  const callOff = (): void => void child.kill()
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, callOff)
  const { detachMs } = backgroundLimits
  const report = await Promise.race([
    once(child, 'message').then(([message]) => message as Report),
    // Unlike `exit`, this comes after the last message.
    once(child, 'close').then(([status, signal]) =>
      failure('internal', `The peer ended (${signal ?? `status ${status}`}) before it was ready.`),
    ),
    setTimeout(detachMs, undefined, { ref: false }).then(() => {
      callOff()
      return failure(
        'timeout',
        `The peer was not ready in ${detachMs / second} s, and was stopped.`,
      )
    }),
  ])
  if (child.connected) child.disconnect()
  child.unref()
  if ('failure' in report) throw new AreError(report.failure.code, report.failure.message)
  return report
}
