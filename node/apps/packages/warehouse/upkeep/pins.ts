import pLimit from 'p-limit'
import semver from 'semver'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../../errors.ts'
import { Maps } from '../../../../platform/store/maps.ts'
import { type Component, compareText, idOf } from '../component.ts'
import { warehouseLimits } from '../limits.ts'
import type { UpkeepParts } from './parts.ts'
import { PinCopies, type Refusal } from './pin-copies.ts'
import { hostPins, partsOfLabel, release } from './pin-hosting.ts'
import { type Register, sizeOf } from './register.ts'
import { type Chosen, choose, type Missing, type Tree, type TreeOptions, treeOf } from './tree.ts'

export interface PinRequest extends TreeOptions {
  name: string
  range?: string | undefined
  from?: string | undefined
  /** How many other peers keep it too. The default is what was asked for last time. */
  copies?: number | undefined
}

export interface PinReport extends PackageVersion {
  /** Itself and its dependencies. */
  packages: number
  sizeBytes: number
  missing: Missing[]
  copiesWanted: number
  copies: string[]
  refusals: Refusal[]
}

export interface PinEntry extends PackageVersion {
  /** The peer that asked for it. */
  by: string
  packages: number
  sizeBytes: number
  copies: string[]
}

const all = 'all'

/** Packages that stay here with their dependencies, whatever becomes of the peers they came from. */
export class Pins {
  /** This peer's own, by `name@version`. */
  private readonly wanted: Maps<{ copies: number }>
  private readonly copies: PinCopies
  private readonly oneAtATime = pLimit(1)

  constructor(
    private readonly parts: UpkeepParts,
    private readonly register: Register,
  ) {
    this.wanted = new Maps(parts.host.store, 'package-pin')
    this.copies = new PinCopies(parts)
    hostPins(parts, register)
  }

  /** Keeps what can be had, and reports the rest. Repeating it fills the gaps. */
  pin(request: PinRequest): Promise<PinReport> {
    const { host, warehouse, exchange } = this.parts
    return this.oneAtATime(async () => {
      const { name, range, from } = request
      const root = choose(await exchange.versions(name, { from }), range)
      const pin = idOf(root)
      const tree = await treeOf(exchange, [root], request)
      const own = await exchange.keep(root.copy.holdings, { pin, signal: request.signal })
      const count = request.copies ?? this.wanted.get(all, pin)?.copies ?? 0
      this.wanted.put(all, pin, { copies: count })
      const tarballs = [own, ...(await this.keepDependencies(pin, tree, request))]
      await host.store.durable()
      if (tree.missing.every(({ optional }) => optional)) {
        const integrities = tarballs.map(({ integrity }) => integrity)
        release(warehouse, this.register, pin, integrities)
      }
      const { holders } = root.copy
      return {
        ...{ name, version: root.version, missing: tree.missing, copiesWanted: count },
        ...{ packages: tarballs.length, sizeBytes: sizeOf(tarballs) },
        ...(await this.copies.spread({ ...request, pin, tarballs, count, holders })),
      }
    })
  }

  /** Lets go of this peer's pins of a package; if it has none, of those kept here for others. */
  unpin(name: string, version?: string): Promise<{ unpinned: PinEntry[]; later: string[] }> {
    const { host, warehouse } = this.parts
    return this.oneAtATime(async () => {
      await host.store.durable()
      const fitting = [...this.entries()].filter(
        ([, entry]) => entry.name === name && isVersion(entry, version),
      )
      if (fitting.length === 0) {
        const message = `${version ? idOf({ name, version }) : name} is not pinned here. \`are pin\` lists the pins.`
        throw new AreError('not-found', message)
      }
      const own = fitting.filter(([label]) => !partsOfLabel(label).peer)
      const doomed = own.length > 0 ? own : fitting
      const later = new Set<string>()
      for (const [label] of doomed) {
        release(warehouse, this.register, label)
        this.wanted.delete(all, label)
        for (const peer of await this.copies.withdraw(label)) later.add(peer)
      }
      return { unpinned: doomed.map(([, entry]) => entry), later: [...later] }
    })
  }

  list(): PinEntry[] {
    return [...this.entries()].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry)
  }

  /** For people, the pins that keep a version of a package here, or any of its versions. */
  keeping(name: string, version?: string): string[] {
    const { host, warehouse } = this.parts
    const labels = warehouse
      .versions(name)
      .filter(held => isVersion(held, version))
      .flatMap(held => warehouse.tarballs(held))
      .flatMap(({ pins }) => pins)
    return [...new Set(labels)]
      .map(partsOfLabel)
      .map(({ pin, peer }) => (peer ? `${pin} for ${host.nameOf(peer)}` : pin))
  }

  private entries(): Map<string, PinEntry> {
    const entries = new Map(this.wanted.keys(all).map(label => [label, this.emptyEntry(label)]))
    for (const { pins, sizeBytes } of this.register.pinned()) {
      for (const label of pins) {
        const entry = entries.get(label) ?? this.emptyEntry(label)
        entry.packages++
        entry.sizeBytes += sizeBytes
        entries.set(label, entry)
      }
    }
    return entries
  }

  private emptyEntry(label: string): PinEntry {
    const { host } = this.parts
    const { pin, peer = host.members.self.key } = partsOfLabel(label)
    const at = pin.lastIndexOf('@')
    return {
      ...{ name: pin.slice(0, at), version: pin.slice(at + 1), by: host.nameOf(peer) },
      ...{ packages: 0, sizeBytes: 0, copies: this.copies.keepersOf(label) },
    }
  }

  /** What fails to arrive joins the tree's `missing`. */
  private async keepDependencies(
    pin: string,
    { packages, missing }: Tree,
    { onProgress, signal }: TreeOptions,
  ): Promise<Component[]> {
    const kept: Component[] = []
    let done = 1
    const keep = async (chosen: Chosen): Promise<void> => {
      try {
        signal?.throwIfAborted()
        kept.push(await this.parts.exchange.keep(chosen.copy.holdings, { pin, signal }))
      } catch (error) {
        if (!(error instanceof AreError) || error.code === 'disk') throw error
        const { name, version: range } = chosen
        missing.push({ name, range, neededBy: [pin], optional: false, reason: error.message })
      }
      onProgress?.({ doing: 'Pinning', done: ++done, total: packages.length, id: idOf(chosen) })
    }
    await pLimit(warehouseLimits.downloadsAtOnce).map(packages.slice(1), keep)
    return kept
  }
}

function isVersion(held: PackageVersion, given: string | undefined): boolean {
  return given === undefined || held.version === semver.clean(given, { loose: true })
}
