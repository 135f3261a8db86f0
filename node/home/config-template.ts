import { type ConfigFormat, isSection } from './config-format.ts'

const heading = `// The settings of this ARE peer. Edit them here, or with \`are config\`, \`are access\` and
// \`are share\`. A change holds within two seconds. A setting that is left out has its default.
`

/** The file that a peer starts with: every default, and what it means. */
export function templateOf({ defaults, explanations }: ConfigFormat): string {
  return `${heading}${render(defaults, [], explanations)}\n`
}

function render(value: unknown, path: string[], explanations: Record<string, string>): string {
  if (!isSection(value) || Object.keys(value).length === 0) return JSON.stringify(value)
  const indent = '  '.repeat(path.length)
  const settings = Object.entries(value).map(([key, inner]) => {
    const comments = explanations[[...path, key].join('.')]?.split('\n') ?? []
    const lines = [
      ...comments.map(line => `// ${line}`),
      `"${key}": ${render(inner, [...path, key], explanations)}`,
    ]
    return lines.map(line => `${indent}  ${line}`).join('\n')
  })
  return `{\n${settings.join(path.length === 0 ? ',\n\n' : ',\n')}\n${indent}}`
}
