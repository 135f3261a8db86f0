// The package managers, each from its makers' npm package.
import { dirname, join } from 'node:path'
import type { Client } from '../../../../node/apps/packages/npm/clients.ts'
import { installedOnce } from '../../../installed-once.ts'

export interface RealClient {
  kind: Client
  command: string[]
  /** Installs what the lockfile says, and fails rather than change it. */
  frozen: string[]
  /** The folder of the Node that it runs on. */
  nodeFolder: string
}

const { platform, arch } = process
const nodePackage = `node-${platform === 'darwin' && arch === 'arm64' ? 'bin-' : ''}${platform}-${arch}`
const dependencies = {
  'npm-10': 'npm:npm@10.9.11',
  'npm-11': 'npm:npm@11.21.3',
  'npm-12': 'npm:npm@12.2.3',
  'pnpm-10': 'npm:pnpm@10.34.11',
  'pnpm-12': 'npm:pnpm@12.31.0',
  yarn: '1.22.22',
  '@yarnpkg/cli-dist': '4.19.0',
  bun: '1.5.0',
  // npm 12 does not run on Node 20.
  'node-24': `npm:${nodePackage}@24.24.0`,
}

export const clientNames = [
  'npm 10',
  'npm 11',
  'npm 12',
  'pnpm 10',
  'pnpm 12',
  'Bun',
  'Yarn 4',
  'Yarn 1',
] as const

export async function realClients(): Promise<Record<(typeof clientNames)[number], RealClient>> {
  const files = { 'package.json': JSON.stringify({ dependencies }) }
  const folder = await installedOnce('clients', files, ['install', '--no-bin-links'])
  const at = (path: string) => join(folder, 'node_modules', path)
  const script = (kind: Client, path: string, frozen: string[], node = process.execPath) => ({
    ...{ kind, frozen, command: [node, at(path)] },
    nodeFolder: dirname(node),
  })
  const frozen = ['install', '--frozen-lockfile']
  const binary = (kind: Client, path: string) => ({
    ...script(kind, path, frozen),
    command: [at(path)],
  })
  return {
    'npm 10': script('npm', 'npm-10/bin/npm-cli.js', ['ci']),
    'npm 11': script('npm', 'npm-11/bin/npm-cli.js', ['ci']),
    'npm 12': script('npm', 'npm-12/bin/npm-cli.js', ['ci'], at('node-24/bin/node')),
    'pnpm 10': script('pnpm', 'pnpm-10/bin/pnpm.cjs', frozen),
    'pnpm 12': binary('pnpm', `@pnpm/exe.${platform}-${arch}/pnpm`),
    'Yarn 1': script('yarn-classic', 'yarn/bin/yarn.js', frozen),
    'Yarn 4': script('yarn', '@yarnpkg/cli-dist/bin/yarn.js', ['install', '--immutable']),
    Bun: binary('bun', `@oven/bun-${platform}-${arch.replace('arm64', 'aarch64')}/bin/bun`),
  }
}
