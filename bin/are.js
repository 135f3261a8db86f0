#!/usr/bin/env node
// npm links a command only if its file is there, and npm 12 installs a clone without building it.
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const root = new URL('..', import.meta.url)
const has = path => existsSync(new URL(path, root))

if (has('dist/are.js')) await import('../dist/are.js')
else {
  const remedy = has('scripts/build.js')
    ? `Run \`npm install\` in ${fileURLToPath(root)}`
    : 'Clone it, and there run `npm install` and then `npm install --global .`'
  console.error(`error: ARE was installed without being built. ${remedy}`)
  process.exitCode = 1
}
