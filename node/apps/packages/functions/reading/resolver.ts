// Finds the file that an import means, by the lenient rules of TypeScript and bundlers.

import { posix } from 'node:path'
import { parse as parseJsonc } from 'jsonc-parser'
import { exports as exported, imports as imported } from 'resolve.exports'
import { textOf } from '../../text-files.ts'
import { targetsIn } from '../../warehouse/entry-map.ts'
import { declarationName, type Files } from './files.ts'

type Settings = Record<string, unknown>

interface Aliases {
  baseUrl?: string
  paths?: { folder: string; targets: Settings }
}

const endings = {
  code: ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.mts', '.cjs', '.cts', '.json'],
  types: ['.d.ts', '.d.mts', '.d.cts'],
}
const mostExtended = 8

export type Wanted = keyof typeof endings

export class Resolver {
  private readonly settings = new Map<string, Settings>()
  /** The folder of each package among the files, by its name. */
  readonly packages = new Map<string, string>()

  constructor(readonly files: Files) {
    for (const file of [...files.keys()].sort()) {
      if (posix.basename(file) !== 'package.json' || file.includes('node_modules/')) continue
      const { name } = this.settingsIn(file)
      if (typeof name === 'string' && (file === 'package.json' || !this.packages.has(name)))
        this.packages.set(name, posix.dirname(file))
    }
  }

  /** Undefined for what lies outside the files, such as a dependency. */
  resolve(parent: string, specifier: string, wanted: Wanted): string | undefined {
    const folder = posix.dirname(parent)
    if (/^\.\.?(\/|$)/.test(specifier)) return this.at(posix.join(folder, specifier), wanted)
    if (specifier.startsWith('#')) {
      const scope = this.nearest(folder, ['package.json']) ?? 'package.json'
      const [target] = mapped(imported, this.settingsIn(scope), specifier, wanted)
      return target?.startsWith('.') ? this.resolve(scope, target, wanted) : undefined
    }
    const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/.exec(specifier) ?? []
    const sibling = this.packages.get(name)
    return (
      this.aliased(folder, specifier, wanted) ??
      (sibling === undefined ? undefined : this.entry(sibling, subpath, wanted))
    )
  }

  /** The file behind an import of the package in that folder, or of a module of it. */
  entry(folder: string, subpath: string, wanted: Wanted): string | undefined {
    const manifest = this.manifestIn(folder)
    const { types, typings, main, module } = manifest
    const fields = wanted === 'types' ? [types, typings, main] : [main, module]
    const targets = [
      ...mapped(exported, manifest, subpath ? `./${subpath}` : '.', wanted),
      // A working tree has no build to point at, so its source stands in.
      ...(subpath ? [subpath, `src/${subpath}`] : [...fields, 'index', 'src/index']),
    ]
    return targets
      .map(
        target => typeof target === 'string' && this.asModule(posix.join(folder, target), wanted),
      )
      .find(file => typeof file === 'string')
  }

  manifestIn(folder: string): Settings {
    return this.settingsIn(posix.join(folder, 'package.json'))
  }

  /** The package.json that governs a file. */
  scopeOf(file: string): Settings {
    return this.settingsIn(this.nearest(posix.dirname(file), ['package.json']) ?? '')
  }

  /** Empty if the file is absent or holds no object. */
  settingsIn(file: string): Settings {
    const bytes = this.files.get(file)
    const settings = this.settings.get(file) ?? Object(bytes && parseJsonc(textOf(bytes)))
    this.settings.set(file, settings)
    return settings
  }

  private at(path: string, wanted: Wanted): string | undefined {
    const hasManifest = this.files.has(posix.join(path, 'package.json'))
    return (
      this.asFile(path, wanted) ??
      (hasManifest ? this.entry(path, '', wanted) : this.asModule(path, wanted))
    )
  }

  private asModule(path: string, wanted: Wanted): string | undefined {
    return this.asFile(path, wanted) ?? this.asFile(posix.join(path, 'index'), wanted)
  }

  private asFile(path: string, wanted: Wanted): string | undefined {
    const [, stem = path, format = ''] = /^(.*)\.([cm]?)[jt]sx?$/.exec(path) ?? []
    const respelt =
      wanted === 'types' ? [`${stem}.d.${format}ts`] : [`${stem}.${format}ts`, `${stem}.tsx`]
    return [path, ...endings[wanted].map(end => path + end), ...respelt].find(
      file => this.files.has(file) && declarationName.test(file) === (wanted === 'types'),
    )
  }

  private aliased(folder: string, specifier: string, wanted: Wanted): string | undefined {
    const config = this.nearest(folder, ['tsconfig.json', 'jsconfig.json'])
    const { baseUrl, paths } = config ? this.aliasesIn(config, 0) : ({} as Aliases)
    const candidates = Object.entries(paths?.targets ?? {})
      .sort(([one], [other]) => other.length - one.length)
      .flatMap(([pattern, targets]) => {
        const [start = '', end] = pattern.split('*')
        const fits = end === undefined ? specifier === start : specifier.endsWith(end)
        if (!fits || !specifier.startsWith(start) || !Array.isArray(targets)) return []
        const middle = specifier.slice(start.length, specifier.length - (end?.length ?? 0))
        const base = baseUrl ?? paths?.folder ?? ''
        return targets.map(target => posix.join(base, `${target}`.split('*').join(middle)))
      })
    if (baseUrl !== undefined) candidates.push(posix.join(baseUrl, specifier))
    return candidates.map(path => this.at(path, wanted)).find(Boolean)
  }

  private aliasesIn(config: string, depth: number): Aliases {
    const folder = posix.dirname(config)
    const { extends: base, compilerOptions } = this.settingsIn(config)
    const { baseUrl, paths } = Object(compilerOptions)
    const inherits = typeof base === 'string' && depth < mostExtended
    return {
      ...(inherits &&
        this.aliasesIn(posix.join(folder, base.replace(/(\.json)?$/, '.json')), depth + 1)),
      ...(typeof baseUrl === 'string' && { baseUrl: posix.join(folder, baseUrl) }),
      ...(paths && { paths: { folder, targets: paths } }),
    }
  }

  private nearest(start: string, names: string[]): string | undefined {
    for (let folder = start; ; folder = posix.dirname(folder)) {
      const found = names.map(name => posix.join(folder, name)).find(it => this.files.has(it))
      if (found || folder === '.') return found
    }
  }
}

function mapped(
  map: typeof exported | typeof imported,
  manifest: Settings,
  entry: string,
  wanted: Wanted,
): string[] {
  const conditions = [wanted === 'types' ? 'types' : 'module-sync']
  return targetsIn(map, manifest, entry, { conditions })
}
