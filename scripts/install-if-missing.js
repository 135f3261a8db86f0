// Lets `npm start`, `npm test`, `npm pack` or `npm install --global .` be the first command in a clone.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'

// npm prepares a git URL in a temporary clone. With --global it then installs only a link to that
// clone, deletes the clone, and reports success.
const { npm_config_global, npm_config_location, npm_config_install_links } = process.env
const isGlobal = npm_config_global === 'true' || npm_config_location === 'global'
if (isGlobal && npm_config_install_links !== 'true' && /^git-clone/.test(basename(process.cwd()))) {
  console.error('To install ARE from a git URL with --global, add --install-links.')
  process.exit(1)
}

if (!existsSync('node_modules/typescript')) {
  console.error('Installing dependencies...')
  // The outer npm hands its settings down, and the build that `prepare` would start comes next anyway.
  const flags = '--no-global --location=project --no-dry-run --ignore-scripts'
  execSync(`npm ci --include=dev --loglevel=error ${flags}`, { stdio: ['ignore', 2, 2] })
}
