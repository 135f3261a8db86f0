import { execFile } from 'node:child_process'
import { closeSync, existsSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import { AreError, hasCode } from '../../../errors.ts'
import { backgroundLimits, second } from '../../../limits.ts'
import type { Client } from '../client.ts'
import { openLogFile } from '../log-file.ts'
import type { Command, Starter } from './starter.ts'

export interface Switched {
  running: boolean
  warnings: string[]
}

/** Also starts the peer, unless it is running. If the system refuses, the file is as it was. */
export async function switchOn(starter: Starter, client: Client): Promise<Switched> {
  const { file, encoding, beforeLogin } = starter
  const text = starter.text()
  closeSync(openLogFile(client.home))
  const wasRunning = await isRunning(client)
  const before = existsSync(file) && (await readFile(file))
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, encoding === 'utf16le' ? `\ufeff${text}` : text, { encoding, mode: 0o644 })
  try {
    for (const command of starter.enable) await run(command, starter.advice)
  } catch (error) {
    await (before ? writeFile(file, before) : rm(file))
    throw error
  }

  const warnings: string[] = []
  if (beforeLogin && !(beforeLogin.command && (await succeeds(beforeLogin.command))))
    warnings.push(beforeLogin.otherwise)
  if (wasRunning) {
    warnings.push(
      'The peer was running already, and goes on as it was started. To hand it over now, run `are down` and then this command again.',
    )
    return { running: true, warnings }
  }
  await succeeds(starter.stop)
  await run(starter.start, 'Autostart is on, but the peer was not started.')
  const running = await comesUp(client)
  if (!running) {
    const waited = backgroundLimits.autostartMs / second
    warnings.push(`The peer has not answered in ${waited} s. Its log is ${client.home.log}.`)
  }
  return { running, warnings }
}

/** Leaves a running peer running. */
export async function switchOff(starter: Starter, client: Client): Promise<Switched> {
  const running = await isRunning(client)
  if (!running) await succeeds(starter.stop)
  // Windows keeps its own copy, which outlives a deleted home.
  const isKnown = existsSync(starter.file)
  for (const command of starter.disable)
    await (isKnown ? run(command, starter.advice) : succeeds(command))
  await rm(starter.file, { force: true })
  return { running, warnings: [] }
}

export function isRunning(client: Client): Promise<boolean> {
  return client.call('status', {}).then(
    () => true,
    () => false,
  )
}

async function comesUp(client: Client): Promise<boolean> {
  const deadline = performance.now() + backgroundLimits.autostartMs
  while (!(await isRunning(client))) {
    if (performance.now() > deadline) return false
    await setTimeout(100)
  }
  return true
}

async function run([program, ...args]: Command, advice: string): Promise<void> {
  const timeout = backgroundLimits.systemCommandMs
  await promisify(execFile)(program, args, { timeout }).catch(error => {
    const said = error.killed ? 'no answer' : error.stderr?.trim() || `status ${error.code}`
    const fault = hasCode(error, 'ENOENT')
      ? `This machine has no ${program}.`
      : `\`${[program, ...args].join(' ')}\` failed: ${said}`
    throw new AreError('conflict', `${fault}\n${advice}`)
  })
}

function succeeds(command: Command): Promise<boolean> {
  return run(command, '').then(
    () => true,
    () => false,
  )
}
