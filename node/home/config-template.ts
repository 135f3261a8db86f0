import { defaultConfig, isSection } from './config-schema.ts'

const heading = `// The settings of this ARE peer. Edit them here, or with \`are config\`, \`are access\` and
// \`are share\`. A change holds within two seconds. A setting that is left out has its default.
`

const explanations: Record<string, string> = {
  access: 'The levels are "owner" (you), "member" and "guest". An agent has its owner\'s level.',
  'access.arrive': 'The lowest level whose agents may come here.',
  'access.control': "The lowest level that may control other owners' agents while they are here.",
  'access.levels':
    'Levels that differ from the invitation\'s, such as "lab-2": "guest".\n' +
    'The level "owner" goes by an owner\'s key, which `are access PEER owner` writes.',
  'access.services':
    'The lowest level for a service or one method, such as "warehouse.search": "member".',
  credits: 'What other owners may use here. You pay nothing. `are credits` shows the balances.',
  'credits.enabled': 'A team that trusts each other can set this to false.',
  'credits.member': 'The budget of each owner who is a member.',
  'credits.member.capacity': 'The most credits that can be saved up.',
  'credits.member.agents': 'How many of its agents may be here at once.',
  'credits.guest': 'The budget of each owner who is a guest.',
  'credits.prices': 'In credits.',
  upstream: 'The address of an npm registry for what no peer has. Empty means none.',
  'fipa.platforms':
    'The FIPA platforms that agents may write to first, when the peer runs with --fipa-http, such as\n' +
    '"shop": { "url": "http://10.0.0.5:7778/acc", "name": "10.0.0.5:1099/JADE", "level": "member" }.',
  'mining.tasks': 'How many mining tasks run here at once. Another owner may have half of them.',
  'mining.level': 'The lowest level that may name this peer in `are mine --server`.',
  shares:
    'Folders that agents may read, such as "logs": { "folder": "/var/log", "level": "member" }.',
  'warehouse.cacheMiB': 'The cap on fetched packages. The last copy in the network stays anyway.',
  'warehouse.pinnedForOthersMiB': 'The room for what other members pin here with --copies.',
  'warehouse.reserved':
    'Who may add a package or a scope, such as "lodash": ["lab-1"], "@acme": ["lab-1", "ci"].\n' +
    'The other peers learn of these, and follow them too.',
}

/** The file that a peer starts with: every default, and what it means. */
export const configTemplate = `${heading}${render(defaultConfig, [])}\n`

function render(value: unknown, path: string[]): string {
  if (!isSection(value) || Object.keys(value).length === 0) return JSON.stringify(value)
  const indent = '  '.repeat(path.length)
  const settings = Object.entries(value).map(([key, inner]) => {
    const comments = explanations[[...path, key].join('.')]?.split('\n') ?? []
    const lines = [
      ...comments.map(line => `// ${line}`),
      `"${key}": ${render(inner, [...path, key])}`,
    ]
    return lines.map(line => `${indent}  ${line}`).join('\n')
  })
  return `{\n${settings.join(path.length === 0 ? ',\n\n' : ',\n')}\n${indent}}`
}
