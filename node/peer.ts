// The one place where the parts of a peer are wired together.

import { sealingKeysOf } from '../crypto/sealing.ts'
import { openFleet } from './apps/fleet/fleet.ts'
import './platform/polyfill.ts'
import { randomBytes } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { rm } from 'node:fs/promises'
import { ownerSigner, peerSigner } from '../crypto/keys.ts'
import { filesService } from './apps/host/files/service.ts'
import { HostedService } from './apps/host/operator/hosted-service.ts'
import { addOperatorServices } from './apps/host/operator/naming.ts'
import { resourcesService } from './apps/host/resources.ts'
import { Knowledge } from './apps/knowledge/knowledge.ts'
import { knowledgeService } from './apps/knowledge/service.ts'
import { middleAgentsService } from './apps/middle/running.ts'
import { packageWriter } from './apps/mining/composer/output/writer.ts'
import { composerService } from './apps/mining/composer/service.ts'
import { openMining } from './apps/mining/services.ts'
import { Library } from './apps/packages/directory/library.ts'
import { directoryService } from './apps/packages/directory/service.ts'
import { openSifting } from './apps/packages/sifting/service.ts'
import { Sandboxes } from './apps/packages/trial/sandboxes.ts'
import { trialService } from './apps/packages/trial/service.ts'
import { Upstream } from './apps/packages/upstream/upstream.ts'
import { Exchange } from './apps/packages/warehouse/exchange.ts'
import { Reservations } from './apps/packages/warehouse/reservations/reservations.ts'
import { warehouseService } from './apps/packages/warehouse/service.ts'
import { openUpkeep } from './apps/packages/warehouse/upkeep/upkeep.ts'
import { Warehouse } from './apps/packages/warehouse/warehouse.ts'
import { openWorkflow } from './apps/workflow/services.ts'
import { taclService } from './apps/workflow/tacl/service.ts'
import { liveFacts } from './apps/workflow/views/facts.ts'
import { builtInAgents } from './built-in-agents.ts'
import type { PeerParts } from './doors/api/operation.ts'
import { perform } from './doors/api/operations.ts'
import { serveRelay } from './doors/api/relay.ts'
import { routesFor } from './doors/api/routes.ts'
import { listenAt } from './doors/api/server.ts'
import { Sessions } from './doors/console/sessions.ts'
import { AreError } from './errors.ts'
import { ConfigFile } from './home/config-file.ts'
import type { Config } from './home/config-schema.ts'
import { writeContact } from './home/contact.ts'
import { loadSeed } from './home/key-file.ts'
import { homeAt } from './home/layout.ts'
import { openStore } from './home/open-store.ts'
import { bindAsBefore, chooseName, chooseRouting, settingsIn } from './home/settings.ts'
import { Kernel } from './kernel/kernel.ts'
import { incarnationOf, passPredecessors } from './kernel/management/restoration.ts'
import { levelChangesBetween } from './kernel/security/changes.ts'
import { openMesh } from './network/mesh.ts'
import type { PeerOptions } from './peer-options.ts'
import { systemClock as clock } from './platform/clock.ts'
import type { Log } from './platform/log.ts'
import { openSandbox } from './platform/sandbox/quickjs-sandbox.ts'
import { release } from './release.ts'

export interface OpenPeer extends PeerParts {
  /** Resolves once the peer has stopped and its API has closed. */
  closed: Promise<void>
}

export async function openPeer(options: PeerOptions, log: Log): Promise<OpenPeer> {
  const home = homeAt(options.home)
  const halting = new AbortController()
  setMaxListeners(0, halting.signal)
  const store = await openStore(home, clock, failure => {
    log.error({}, failure.message)
    halting.abort(failure)
  })
  store.onFault = err => log.error({ err }, 'A task that waited for the disk failed')
  /** What has been opened so far, the newest first. */
  const closers: (() => unknown)[] = [() => rm(home.contact, { force: true }), () => store.close()]
  const closed = Promise.withResolvers<void>()
  let closeApi = async (): Promise<void> => {}
  let stopping: Promise<void> | undefined
  const stop = (): Promise<void> => {
    stopping ??= (async () => {
      halting.abort(
        new AreError('unreachable', 'The peer has stopped. Start it again with `are up`.'),
      )
      try {
        for (const close of closers) await close()
      } finally {
        closed.resolve(closeApi())
      }
    })()
    return stopping
  }

  try {
    const settings = settingsIn(store)
    const remembered = settings.load()
    const name = chooseName(options.name, remembered)
    await writeContact(home, { name, pid: process.pid })
    await rm(home.scratch, { recursive: true, force: true })
    const config = await ConfigFile.open(home.config, log)
    if (options.upstream !== undefined) await config.edit([['upstream'], options.upstream])
    const hosted: HostedService[] = []
    for (const file of options.services ?? []) {
      const service = await HostedService.load(file, home.scratch, log)
      closers.unshift(() => service.stop())
      hosted.push(service)
    }
    const seed = await loadSeed(home.peerKey, !remembered)
    const ownerSeed = await loadSeed(home.ownerKey, !remembered)
    const owner = ownerSigner(ownerSeed)
    const sealing = sealingKeysOf(ownerSeed)
    const self = { name, signer: peerSigner(seed) }
    const warehouse = await Warehouse.open({ store, clock, self, folder: home.warehouse })

    const api = options.api ?? remembered?.api.asked ?? '127.0.0.1:0'
    const server = await bindAsBefore(api, remembered?.api, listenAt)
    closeApi = server.close
    const fipa =
      options.fipaHttp === undefined
        ? undefined
        : await (await import('./apps/fipa/http/door.ts')).openFipaDoor(options.fipaHttp)
    closers.unshift(() => fipa?.close())
    const listen = options.listen ?? remembered?.listen.asked ?? ['/ip4/0.0.0.0/tcp/0']
    const mdns = options.mdns ?? remembered?.mdns ?? true
    const routing = chooseRouting(options, remembered)
    const common = { store, clock, log, owner, incarnation: incarnationOf(store, clock.now()) }
    const mesh = await bindAsBefore(listen, remembered?.listen, addresses =>
      openMesh({
        ...common,
        ...routing,
        seed,
        name,
        mdns,
        listen: addresses,
        version: release,
        join: options.join,
      }),
    )
    settings.save({
      name,
      mdns,
      routing,
      listen: { asked: listen, bound: mesh.listening() },
      api: { asked: api, bound: server.address },
    })

    const sandbox = openSandbox({ log })
    const { network, members } = mesh
    const core = new Kernel({
      ...common,
      network,
      members,
      sandbox,
      signer: peerSigner(seed),
      sealingKey: sealing.publicKey,
    })
    // A peer whose disk has failed drops off the network, so that no one waits for it.
    let silenced: Promise<unknown> | undefined
    const silence = (): Promise<unknown> => {
      core.stop()
      silenced ??= Promise.all([mesh.stop(), sandbox.close()])
      return silenced
    }
    closers.unshift(silence)
    halting.signal.addEventListener('abort', () => void silence().catch(() => {}))
    const warehouseSettings = (): Config['warehouse'] => config.current.warehouse
    const reservations = new Reservations(core, warehouseSettings)
    const exchange = new Exchange(core, warehouse, home.downloads, reservations)
    const upkeep = openUpkeep({
      ...{ core, warehouse, exchange, reservations },
      settings: warehouseSettings,
      homeFolder: home.folder,
      halted: halting.signal,
    })
    const upstream = new Upstream(log)
    core.services.set('warehouse', warehouseService(warehouse, exchange))
    const library = new Library(core, (name, addedBy) => exchange.isAllowed(name, addedBy))
    const trials = {
      core,
      warehouse,
      exchange,
      library,
      folder: home.scratch,
      halted: halting.signal,
    }
    const sandboxes = new Sandboxes(trials)
    core.services.set('trial', trialService(core, warehouse, sandboxes))
    core.services.set('composer', composerService(sandboxes))
    core.services.set('directory', directoryService({ ...trials, gossip: mesh.notices }))
    const sifting = openSifting(warehouse, log)
    core.services.set('sifting', sifting.service)
    // After the core has stopped, so that its jobs are run again and not reported as failed.
    closers.splice(closers.indexOf(silence) + 1, 0, sifting.close)
    core.services.set('middleAgents', middleAgentsService(core))
    const mining = openMining(core, warehouse, () => config.current.mining)
    core.services.set('resources', resourcesService(core))
    const secrets = { folder: home.folder, files: [home.peerKey, home.ownerKey, home.contact] }
    const shares = (): Config['shares'] => config.current.shares
    core.services.set('files', filesService({ here: name, shares, secrets, log }))
    const knowledge = new Knowledge(core, home.knowledge, halting.signal)
    core.services.set('knowledge', knowledgeService(core, knowledge))
    const fleet = openFleet(core)
    const workflow = openWorkflow(core, home)
    core.services.set(
      'tacl',
      taclService(core, () => liveFacts(workflow)),
    )
    addOperatorServices(hosted, core.services, log)
    core.policy = config.current
    closers.unshift(
      config.follow(policy => {
        for (const change of levelChangesBetween(core.policy, policy, core.members))
          core.audit.record(change)
        core.policy = policy
        upkeep.settingsChanged()
        upstream.use(policy.upstream)
      }),
      () => upstream.use(''),
    )

    mesh.reportTo(incident => {
      core.audit.record(incident)
      if (incident.kind !== 'membership') return
      core.tasks.detach(() => passPredecessors(core, mesh.nameHistory()))
      core.tasks.detach(() => core.membersChanged())
    })
    await passPredecessors(core, mesh.nameHistory())
    for (const agent of builtInAgents) core.builtIns.add(agent)
    core.gateway.whyClosed = 'is no FIPA gateway. Start it with --fipa-http.'
    const admitOutsiders = fipa?.connect(core, () => config.current.fipa.platforms, halting.signal)
    await core.start()
    await mesh.connect()
    core.builtIns.open()
    core.wake()
    admitOutsiders?.()
    await store.durable()

    const apiUrl = (): string => server.url
    const parts = {
      core,
      mesh,
      fleet,
      home,
      config,
      warehouse,
      exchange,
      library,
      knowledge,
      packageWriter: packageWriter(core, warehouse, sandboxes),
      upkeep,
      upstream,
      mining,
      workflow,
      sealing,
      sessions: new Sessions(),
      apiUrl,
      fipaUrl: fipa?.url,
      stop,
      startedAt: clock.now(),
      halted: halting.signal,
    }
    serveRelay(parts, (name, input) => perform(parts, name, input))
    const token = randomBytes(32).toString('base64url')
    server.serve(routesFor(parts, token))
    await writeContact(home, { name, pid: process.pid, api: { url: server.url, token } })
    return { ...parts, closed: closed.promise }
  } catch (error) {
    await stop()
    await closed.promise
    throw error
  }
}
