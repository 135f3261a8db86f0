import semver from 'semver'
import type { PackageVersion } from '../../../agents/sdk/warehouse.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { type Component, compareText, idOf } from './component.ts'
import type { ReadmeWords } from './readme-words.ts'

const all = 'all'

/** The records of a warehouse. Nothing is cached, so a step that is taken back leaves no trace. */
export class Catalog {
  private readonly byName: Maps<Component>
  private readonly ids: Maps<PackageVersion>
  private readonly readmes: Table<ReadmeWords>

  constructor(store: Store) {
    this.byName = new Maps(store, 'component')
    this.ids = new Maps(store, 'component-id')
    this.readmes = new Table(store, 'component-readme')
  }

  count(): number {
    return this.ids.size(all)
  }

  get({ name, version }: PackageVersion): Component | undefined {
    return this.byName.get(name, version)
  }

  readmeOf(component: Component): ReadmeWords {
    return this.readmes.require(idOf(component))
  }

  list(): Component[] {
    const names = new Set(this.ids.entries(all).map(([, { name }]) => name))
    return [...names].sort(compareText).flatMap(name => this.versions(name))
  }

  versions(name: string): Component[] {
    const components = this.byName.entries(name).map(([, component]) => component)
    return components.sort((a, b) => semver.rcompare(a.version, b.version))
  }

  put(component: Component, readme: ReadmeWords): void {
    const { name, version } = component
    this.byName.put(name, version, component)
    this.ids.put(all, idOf(component), { name, version })
    this.readmes.put(idOf(component), readme)
  }

  delete(component: Component): void {
    this.byName.delete(component.name, component.version)
    this.ids.delete(all, idOf(component))
    this.readmes.delete(idOf(component))
  }
}
