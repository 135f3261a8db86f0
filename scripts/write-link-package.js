// Writes the package that `are new` links projects to. It hands on this one's exports, and has no
// scripts: npm would run a linked package's `prepare` at each install in the project.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'

export function writeLinkPackage() {
  const { name, version, type, exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const handOn = (file, target) => {
    const from = target.replace('./dist', '..').replace('.d.ts', '.js')
    writeFileSync(`dist/link/${file}`, `export * from '${from}'\n`)
    return `./${file}`
  }
  mkdirSync('dist/link', { recursive: true })
  const linked = Object.entries(exports).map(([path, targets]) => {
    if (typeof targets === 'string') return [path, targets]
    const stem = path.slice(2) || 'index'
    const types = handOn(`${stem}.d.ts`, targets.types)
    return [path, { types, default: targets.default && handOn(`${stem}.js`, targets.default) }]
  })
  const manifest = { name, version, type, exports: Object.fromEntries(linked) }
  writeFileSync('dist/link/package.json', JSON.stringify(manifest, undefined, 2))
}
