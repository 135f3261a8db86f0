import { execFile } from 'node:child_process'
import type { Alert, Tool } from '../../../../agents/apps/workflow/formats/views.ts'
import { workflowLimits as limits } from '../limits.ts'

const notStarted: Record<string, string> = {
  ENOENT: "was not found on the peer's PATH. Install it, or give its full path",
  EACCES: 'may not be run. Make it executable',
}

const textPlaceholder = '{}'

/**
 * Resolves with why it failed, if it did. Others wrote the words of an alert, so they reach the
 * program only as JSON on its input and as a whole argument, and no shell reads them.
 */
export function notify(
  { command, args }: Tool,
  alert: Alert,
  signal: AbortSignal,
): Promise<string | undefined> {
  const given = args.map(arg => (arg === textPlaceholder ? alert.text : arg))
  const options = {
    signal,
    timeout: limits.notifyMs,
    killSignal: 'SIGKILL',
    windowsHide: true,
  } as const
  return new Promise(resolve => {
    const { stdin } = execFile(command, given, options, (error, _, stderr) => {
      if (!error) return resolve(undefined)
      // The error's own message has the arguments, and those may hold a secret.
      const how = error.killed
        ? 'ran too long'
        : (notStarted[String(error.code)] ?? `failed (${error.code ?? error.signal})`)
      resolve(`${command} ${how}. ${stderr.trim().slice(-limits.nameChars)}`.trim())
    })
    // A program need not read its input.
    stdin?.on('error', () => {}).end(`${JSON.stringify(alert)}\n`)
  })
}
