import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { constants, homedir } from 'node:os'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ExecOptions, ExecResult } from '../../../../agents/apps/host/sdk/host.ts'
import { hasCode } from '../../../errors.ts'
import { endCommand, jobVariable } from '../job-programs.ts'
import { abilityLimits } from '../limits.ts'
import { ServiceError } from '../service-error.ts'
import { Output } from './output.ts'
import type { Watchdog } from './watchdog.ts'

/** All that a command inherits. Any other variable of the peer may hold a secret. */
const inherited =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|NUMERIC|TIME)|TZ|TMPDIR|XDG_RUNTIME_DIR|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|APPDATA|LOCALAPPDATA)$/i

export function inheritedVariables(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name)))
}

export async function runCommand(
  [command, args, options]: [command: string, args: string[], options: ExecOptions],
  signal: AbortSignal,
  watchdog: Watchdog,
): Promise<ExecResult> {
  // The peer's own working folder is its home.
  const cwd = resolve(homedir(), options.cwd ?? '')
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory())
    throw new ServiceError('ENOENT', `There is no folder ${cwd} to run in. Give another as cwd.`)
  signal.throwIfAborted()
  const mark = randomUUID()
  const env = { ...inheritedVariables(), ...options.env, [jobVariable]: mark }
  const startedAt = performance.now()
  watchdog.tell({ mark })
  let child: ChildProcessWithoutNullStreams
  try {
    // `detached` makes it the leader of a process group. On Windows it would outlive the peer.
    child = spawn(command, args, { cwd, env, detached: process.platform !== 'win32' })
    await once(child, 'spawn')
  } catch (error) {
    watchdog.tell({ mark, hasEnded: true })
    throw whyNotStarted(command, error)
  }
  watchdog.tell({ mark, group: child.pid })
  let ending: Promise<void> | undefined
  const end = (): Promise<void> =>
    (ending ??= endCommand(mark, child.pid, startedAt).then(() =>
      watchdog.tell({ mark, hasEnded: true }),
    ))
  return supervise(child, command, options, signal, end)
}

async function supervise(
  child: ChildProcessWithoutNullStreams,
  command: string,
  { input, timeoutMs }: ExecOptions,
  signal: AbortSignal,
  end: () => Promise<void>,
): Promise<ExecResult> {
  const [stdout, stderr] = [new Output(), new Output()]
  child.stdout.on('data', chunk => stdout.add(chunk))
  child.stderr.on('data', chunk => stderr.add(chunk))
  // A command need not read its input.
  child.stdin.on('error', () => {}).end(input)
  const closed = new Promise(resolve => child.once('close', resolve))
  const stopped = Promise.withResolvers<never>()
  const cancel = (): void => stopped.reject(signal.reason)
  // Not `timeout`, which tells a journey that nothing has changed.
  const late = (): void =>
    stopped.reject(
      new ServiceError('ETIMEDOUT', `${command} was ended at its timeout of ${timeoutMs} ms.`),
    )
  const timer = timeoutMs === undefined ? undefined : setTimeout(late, timeoutMs)
  signal.addEventListener('abort', cancel)
  if (signal.aborted) cancel()
  try {
    await Promise.race([once(child, 'exit'), stopped.promise])
    // What it has left running may hold its output open, and may be out of the peer's reach.
    const drained = end().then(() => sleep(abilityLimits.drainMs, undefined, { ref: false }))
    await Promise.race([closed, drained])
  } catch (error) {
    await end()
    throw error
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', cancel)
    for (const stream of child.stdio) stream?.destroy()
  }
  const [out, err] = [stdout.read(), stderr.read()]
  const { exitCode, signalCode } = child
  return {
    code: signalCode ? 128 + constants.signals[signalCode] : (exitCode ?? 1),
    stdout: out.text,
    stderr: err.text,
    ...(signalCode && { signal: signalCode }),
    ...((out.isCut || err.isCut) && { isCut: true }),
  }
}

function whyNotStarted(command: string, error: unknown): ServiceError {
  const name = JSON.stringify(command)
  if (hasCode(error, 'ENOENT')) {
    const hint = /\s/.test(command)
      ? 'There is no shell: give each argument by itself, or run sh with -c and the line.'
      : 'Install it, or give its whole path.'
    return new ServiceError('ENOENT', `There is no program ${name}. ${hint}`)
  }
  const { code = 'EIO' } = error as NodeJS.ErrnoException
  const why = code === 'EACCES' ? "the peer's user may not run it" : code
  return new ServiceError(code, `${name} could not be started: ${why}.`)
}
