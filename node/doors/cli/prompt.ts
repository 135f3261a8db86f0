import { createInterface } from 'node:readline/promises'

/** What the user types. Empty at the end of input. */
export async function lineAfter(prompt: string, signal?: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'))
  const closed = new Promise<undefined>(resolve => terminal.on('close', () => resolve(undefined)))
  // Ctrl-D rejects the question, and the end of a pipe leaves it open.
  const typed = terminal.question(prompt, { signal }).catch(() => signal?.throwIfAborted())
  const line = await Promise.race([typed, closed]).finally(() => terminal.close())
  if (line === undefined) process.stderr.write('\n')
  return line ?? ''
}
