// Node's rules for finding a module, over the packages of one plan and nothing else.

import { isBuiltin } from 'node:module'
import { posix } from 'node:path'
import { exports as exported, imports as imported, type Package } from 'resolve.exports'
import { messageOf } from '../../../../errors.ts'
import { idOf } from '../../warehouse/component.ts'
import { targetsIn } from '../../warehouse/entry-map.ts'
import type { Linked, Plan } from '../messages.ts'
import { codeOf, type PackageCode } from './package-code.ts'

export type Way = 'import' | 'require'

type Manifest = Package & { type?: unknown }

/** The module would be there after `npm install`, so what happens without it proves nothing. */
export class Lacking extends Error {
  constructor(
    message: string,
    readonly isPassing = false,
  ) {
    super(message)
  }
}

/** A file is `/<place in the plan>/<path in that package>`, or `node:<name>`. */
export class ModuleTree {
  private readonly codes = new Map<Linked, PackageCode>()
  private readonly manifests = new Map<string, Manifest>()
  /** The files that an import or `require` has led to so far. */
  readonly resolved = new Set<string>()

  constructor(private readonly plan: Plan) {}

  /** The file that an import of the package on trial, or of that module of it, leads to. */
  entry(subpath: string): string | undefined {
    const { main } = this.plan[0]
    if (main) return main.map(file => `/0/${file}`).find(path => this.bytesOf(path))
    return this.inPackage('/0', subpath ? `./${subpath}` : '.', 'import') || undefined
  }

  exportsField(): unknown {
    return this.plan[0].main ? undefined : this.manifestIn('/0').exports
  }

  resolve(parent: string, specifier: string, way: Way): string {
    if (isBuiltin(specifier)) return `node:${specifier.replace(/^node:/, '')}`
    const path = this.find(parent, specifier.replace(/^file:\/\//, ''), way)
    if (path?.endsWith('.node')) throw new Lacking(`${this.nameOf(path)} is a native addon.`)
    if (path) {
      this.resolved.add(path)
      return path
    }
    const message = this.isUndeclaredInTree(parent, specifier)
      ? `Cannot find module '${specifier}'. Name its package in the "dependencies" of a package.json in the tree.`
      : `Cannot find module '${specifier}' from ${this.nameOf(parent)}`
    throw Object.assign(new Error(message), { code: 'MODULE_NOT_FOUND' })
  }

  textOf(path: string): string {
    const bytes = this.bytesOf(path)
    if (!bytes) throw new Error(`There is no file ${path}`)
    return new TextDecoder().decode(bytes)
  }

  /** For `node:fs`. Undefined if no package of the plan has such a file. */
  dataOf(path: string): Buffer | undefined {
    return path.startsWith('/') ? this.bytesOf(posix.normalize(path)) : undefined
  }

  /** The `type` of the nearest package.json. */
  typeOf(path: string): unknown {
    return this.manifestIn(this.scopeOf(path)).type
  }

  /** As a person would say it. */
  nameOf(path: string): string {
    const linked = this.ownerOf(path)
    return linked ? path.replace(/^\/\d+/, () => idOf(linked)) : path
  }

  /** A source tree gets only what it declares, whatever the warehouse holds. */
  private isUndeclaredInTree(parent: string, specifier: string): boolean {
    const [root] = this.plan
    if (!root.main || this.ownerOf(parent) !== root || /^[./#]/.test(specifier)) return false
    return !root.dependencies.some(([name]) => `${specifier}/`.startsWith(`${name}/`))
  }

  private find(parent: string, specifier: string, way: Way): string | undefined {
    if (/^(?:\.\.?(?:\/|$)|\/)/.test(specifier)) {
      const path = posix.resolve('/', posix.dirname(parent), specifier)
      if (this.ownerOf(path) !== this.ownerOf(parent)) return undefined
      const isFolder = /(?:^|\/)\.{0,2}$/.test(specifier)
      return isFolder && way === 'require' ? this.asFolder(path) : this.at(path, way)
    }
    const scope = this.scopeOf(parent)
    const manifest = this.manifestIn(scope)
    if (specifier.startsWith('#')) {
      const [target] = mapped(imported, manifest, specifier, way)
      if (!target || target.startsWith('#')) return undefined
      return this.resolve(`${scope}/package.json`, target, way)
    }
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? []
    const folder = manifest.name === name && manifest.exports ? scope : this.folderOf(name, parent)
    return folder && this.inPackage(folder, `.${rest}`, way)
  }

  private folderOf(name: string, parent: string): string | undefined {
    const owner = this.ownerOf(parent)
    if (!owner) return undefined
    for (let folder = posix.dirname(parent); folder !== '/'; folder = posix.dirname(folder)) {
      const bundled = `${folder}/node_modules/${name}`
      if (this.bytesOf(`${bundled}/package.json`)) return bundled
    }
    const target = owner.dependencies.find(([declared]) => declared === name)?.[1]
    if (typeof target === 'string') throw new Lacking(target)
    // npm installs a flat tree, in which a package finds some that it has not declared.
    const place = target ?? this.plan.findIndex(linked => linked.name === name)
    return place < 0 ? undefined : `/${place}`
  }

  private inPackage(folder: string, subpath: string, way: Way): string | undefined {
    const manifest = this.manifestIn(folder)
    if (!manifest.exports) {
      return subpath === '.' ? this.asFolder(folder) : this.at(within(folder, subpath), way)
    }
    const [target] = mapped(exported, manifest, subpath, way)
    return target && this.at(within(folder, target), 'import')
  }

  /** Only `require` guesses. */
  private at(path: string, way: Way): string | undefined {
    if (way === 'require') return this.asFile(path) ?? this.asFolder(path)
    return this.bytesOf(path) && path
  }

  private asFile(path: string): string | undefined {
    return ['', '.js', '.json', '.node'].map(end => path + end).find(file => this.bytesOf(file))
  }

  private asFolder(folder: string): string | undefined {
    const { main } = this.manifestIn(folder)
    const path = typeof main === 'string' && main ? within(folder, main) : ''
    const byMain = path && (this.asFile(path) ?? this.asFile(`${path}/index`))
    return byMain || this.asFile(`${folder}/index`)
  }

  private scopeOf(path: string): string {
    let folder = posix.dirname(path)
    while (folder.length > 1 && !this.bytesOf(`${folder}/package.json`)) {
      folder = posix.dirname(folder)
    }
    return folder
  }

  private manifestIn(folder: string): Manifest {
    const file = `${folder}/package.json`
    const manifest =
      this.manifests.get(file) ?? Object(this.bytesOf(file) && JSON.parse(this.textOf(file)))
    this.manifests.set(file, manifest)
    return manifest
  }

  private ownerOf(path: string): Linked | undefined {
    return this.plan[Number(/^\/(\d+)(?:\/|$)/.exec(path)?.[1])]
  }

  private bytesOf(path: string): Buffer | undefined {
    const linked = this.ownerOf(path)
    if (!linked) return undefined
    try {
      const code = this.codes.get(linked) ?? codeOf(linked)
      this.codes.set(linked, code)
      return code.get(path.replace(/^\/\d+\//, ''))
    } catch (error) {
      const isTooLarge = error instanceof RangeError
      const fault = isTooLarge ? messageOf(error) : 'its tarball is missing or damaged'
      throw new Lacking(`${idOf(linked)} cannot be read: ${fault}.`, !isTooLarge)
    }
  }
}

/** Empty if the path would leave the folder's package. */
function within(folder: string, relative: string): string {
  const path = posix.join(folder, relative).replace(/\/$/, '')
  return path.split('/')[1] === folder.split('/')[1] ? path : ''
}

function mapped(
  map: typeof exported | typeof imported,
  manifest: Manifest,
  entry: string,
  way: Way,
): string[] {
  return targetsIn(map, manifest, entry, {
    require: way === 'require',
    conditions: ['module-sync'],
  })
}
