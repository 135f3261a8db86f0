// Lets `npm start` and `npm test` be the first command in a fresh clone.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'

if (!existsSync('node_modules/.package-lock.json')) {
  console.error('Installing dependencies...')
  execSync('npm ci --include=dev --loglevel=error', { stdio: ['ignore', 2, 2] })
}
