// A real Vite, React and TypeScript project, with the lockfile that each client wrote for it.
import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { readLockfile } from '../../../../../node/apps/packages/lockfile/lockfile.ts'
import type { Lab, PeerProcess } from '../../../../end-to-end/processes.ts'
import { installedOnce } from '../../../../installed-once.ts'
import { Project } from '../npm-project.ts'

const fileOf = (path: string) => fileURLToPath(new URL(path, import.meta.url))
const read = (file: string) => readFileSync(file, 'utf8')

export const shopLockfiles = {
  npm: fileOf('npm/package-lock.json'),
  pnpm: fileOf('pnpm/pnpm-lock.yaml'),
  yarn: fileOf('yarn/yarn.lock'),
  'yarn-classic': fileOf('yarn-classic/yarn.lock'),
  bun: fileOf('bun/bun.lock'),
}

const compilerOptions = {
  jsx: 'react-jsx',
  module: 'preserve',
  strict: true,
  skipLibCheck: true,
  noEmit: true,
}
const sources = {
  'package.json': read(fileOf('package.json')),
  'index.html': '<div id="root"></div><script type="module" src="./main.tsx"></script>',
  'main.tsx': `import { createRoot } from 'react-dom/client'
createRoot(document.getElementById('root')!).render(<h1>Open for business</h1>)`,
  'vite.config.js': `import react from '@vitejs/plugin-react'
export default { plugins: [react()] }`,
  'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.tsx'] }),
}

export function shopFor(lab: Lab, client: keyof typeof shopLockfiles): Project {
  const project = new Project(lab)
  for (const [name, text] of Object.entries(sources)) project.write(name, text)
  project.write(basename(shopLockfiles[client]), read(shopLockfiles[client]))
  // pnpm 12 fails until a project says whether a package's install script may run.
  if (client === 'pnpm') project.write('pnpm-workspace.yaml', 'allowBuilds: { esbuild: true }')
  return project
}

/** The project as npm installed it. Its `npm-cache` also holds what only Yarn fetches. */
export async function installedShop(): Promise<string> {
  const lockfiles = await Promise.all(Object.values(shopLockfiles).map(readLockfile))
  const extras = lockfiles
    .flatMap(it => it.packages)
    .filter(it => it.isAlwaysFetched && it.optional)
  const cache = ['--cache', 'npm-cache']
  return installedOnce(
    'shop',
    { 'package.json': sources['package.json'], 'package-lock.json': read(shopLockfiles.npm) },
    ['ci', ...cache],
    ['cache', 'add', ...extras.map(({ name, version }) => `${name}@${version}`), ...cache],
  )
}

/** From that installation and its cache alone. */
export async function stockShop(peer: PeerProcess) {
  const folder = await installedShop()
  const env = {
    ...process.env,
    npm_config_cache: join(folder, 'npm-cache'),
    npm_config_offline: 'true',
  }
  const report = await peer.client.call('add', { paths: [join(folder, 'node_modules')], env })
  return { report, env }
}
