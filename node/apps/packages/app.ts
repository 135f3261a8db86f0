import { join } from 'node:path'
import { Hono } from 'hono'
import { single } from '../../doors/metrics/reading.ts'
import { builtInAgents, defineApp } from '../app.ts'
import type { AppHost } from '../app-host.ts'
import { Catalogue } from './catalogue/catalogue.ts'
import { FactStore } from './catalogue/fact-store.ts'
import { openTeamPackages } from './catalogue/open.ts'
import { CatalogueSync } from './catalogue/sync.ts'
import { visibleWarehouse } from './catalogue/visible.ts'
import { DebouncedChanges } from './directory/debounce.ts'
import { Library } from './directory/library.ts'
import { DirectoryNews } from './directory/news.ts'
import { directoryService } from './directory/service.ts'
import { OwnSummary } from './directory/summary.ts'
import { LockedVersions } from './lockfile/locked-versions.ts'
import { registryRoutes } from './npm/routes.ts'
import { withYarnProxy } from './npm/yarn-proxy.ts'
import { openSearch, sourcesFolder } from './open-search.ts'
import { operations } from './operations/index.ts'
import { InstalledPackages } from './originals/installed.ts'
import type { PackagesParts } from './parts.ts'
import { type PackagesSettings, settings } from './settings.ts'
import { openSifting } from './sifting/service.ts'
import { Sandboxes } from './trial/sandboxes.ts'
import { trialService } from './trial/service.ts'
import { Upstream } from './upstream/upstream.ts'
import { damagedTarballs } from './warehouse/check-files.ts'
import { Exchange } from './warehouse/exchange.ts'
import { Reservations } from './warehouse/reservations/reservations.ts'
import { warehouseService } from './warehouse/service.ts'
import { Register } from './warehouse/upkeep/register.ts'
import { openUpkeep } from './warehouse/upkeep/upkeep.ts'
import { Warehouse } from './warehouse/warehouse.ts'

declare module '../app.ts' {
  interface AppStatus {
    packages: number
  }
  interface AppSubjects {
    packages: true
  }
}

const tarballs = 'warehouse'

export const packages = defineApp({
  name: 'packages',
  operations,
  settings,
  agents: builtInAgents('packages', 'with-peer', ['CLAgent', 'DLAgent']),
  backedUp: [tarballs, sourcesFolder],
  checkFiles: (home, store) => damagedTarballs(join(home, tarballs), store),
  async prepare({ upstream }, { settings }) {
    if (upstream !== undefined) await settings.edit([['upstream'], upstream])
  },
  async open(host) {
    const parts = await openParts(host)
    const { warehouse, searchableFor, upkeep, upstream } = parts
    const sifting = openSifting(searchableFor, host.log)
    host.onStop(sifting.close)
    host.onStop(() => upstream.use(''))
    return {
      parts,
      services: {
        warehouse: warehouseService(parts),
        trial: trialService(parts),
        directory: directoryService(parts),
        sifting: sifting.service,
      },
      routes: door =>
        withYarnProxy(new Hono().route('/npm', registryRoutes(parts, door)), door, host.apiUrl),
      settingsChanged() {
        upkeep.settingsChanged()
        upstream.use(host.settings.current.upstream)
      },
      warnings: () => reservationWarnings(host),
      findings: () => parts.team.findings(),
      status: () => ({ packages: warehouse.count() }),
      revisions: () => ({ packages: `${warehouse.count()} ${parts.catalogue.digest()}` }),
      metrics: () => [
        single('are_packages', 'Package versions in the warehouse.', warehouse.count()),
      ],
    }
  },
})

async function openParts(host: AppHost<PackagesSettings>): Promise<PackagesParts> {
  const { store, clock, signer, halted } = host
  const self = { name: host.members.self.name, signer }
  const warehouse = await Warehouse.open({
    store,
    clock,
    self,
    folder: join(host.folder, tarballs),
  })
  const settings = (): PackagesSettings['warehouse'] => host.settings.current.warehouse
  const facts = await FactStore.open(host)
  const sync = new CatalogueSync(host, facts)
  const reservations = new Reservations(host, facts, settings)
  const catalogue = new Catalogue(host, facts, reservations, sync)
  const warehouseFor = visibleWarehouse(warehouse, catalogue)
  const library = new Library(host, found => catalogue.offers(found))
  const news = new DirectoryNews({
    ...{ host, library, halted, gossip: host.gossip },
    own: new OwnSummary(warehouse, catalogue),
    changes: new DebouncedChanges(warehouse, catalogue),
  })
  const known = { host, warehouse, warehouseFor, catalogue, sync, library, news }
  const downloadsFolder = join(host.folder, 'downloads')
  const common = { ...known, exchange: new Exchange({ ...known, reservations, downloadsFolder }) }
  const register = new Register(warehouse)
  const upstream = new Upstream(host.log)
  const lockedVersions = new LockedVersions(host, name => catalogue.maySee('guest', name))
  const team = await openTeamPackages({ ...common, facts, reservations, register, settings })
  const installed = new InstalledPackages({ ...common, team, upstream, lockedVersions })
  warehouse.findOriginalsWith((...sought) => installed.addOriginal(...sought))
  const search = await openSearch(host, known)
  return {
    ...common,
    ...search,
    upkeep: openUpkeep(
      { ...common, reservations, settings, homeFolder: host.folder, halted },
      register,
    ),
    sandboxes: new Sandboxes({ ...common, ...search, folder: join(host.folder, 'trials'), halted }),
    ...{ team, upstream, installed, lockedVersions },
  }
}

function reservationWarnings({ settings, members }: AppHost<PackagesSettings>): string[] {
  return Object.entries(settings.current.warehouse.reserved).flatMap(([name, peers]) =>
    peers
      .filter(peer => !members.named(peer))
      .map(peer => `${name} is reserved for ${peer}, which is not a member.`),
  )
}
