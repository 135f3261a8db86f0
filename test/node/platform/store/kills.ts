import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'

/** Compiled once, since tsx would take most of each writer's short life. */
const [{ text: writer }] = buildSync({
  entryPoints: [fileURLToPath(new URL('writer.ts', import.meta.url))],
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  write: false,
}).outputFiles

/** Kills a writer once `moment` has come, and gives the last count that it had acknowledged. */
export async function killWriter(folder: string, moment: number | (() => boolean)) {
  const child = spawn(process.execPath, ['--input-type=module', '-', folder])
  child.stdin.end(writer)
  const [closed, errors] = [once(child, 'close'), text(child.stderr)]
  let printed = ''
  child.stdout.on('data', chunk => {
    printed += chunk
  })
  await Promise.race([once(child.stdout, 'data'), closed])
  if (typeof moment === 'number') await setTimeout(moment)
  else while (!moment() && child.exitCode === null) await setTimeout(1)
  child.kill('SIGKILL')
  assert.equal((await closed)[1], 'SIGKILL', await errors)
  return Number(printed.match(/\d+/g)?.at(-1) ?? 0)
}
