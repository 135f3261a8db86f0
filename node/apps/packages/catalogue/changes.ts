import { AreError } from '../../../errors.ts'
import { idOf } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { reserved } from './admission.ts'
import { type Entry, type Release, rivalsOf } from './entry.ts'
import type { Statement } from './fact.ts'
import type { Inheritance } from './inheritance.ts'
import { catalogueLimits } from './limits.ts'
import type { CatalogueParts } from './parts.ts'
import { checkTag, resolveTags } from './tags.ts'

/**
 * What a member does to a name besides publishing. Each checks everything before it signs anything,
 * and returns at once: `sync` tells the others.
 */
export class Changes {
  constructor(
    private readonly parts: CatalogueParts,
    private readonly inheritance: Inheritance,
  ) {}

  claim(name: string): void {
    this.checkReservation(name)
    this.inheritance.claim(name)
  }

  /** The name is a public one. What was published under it stays at its holders, as mirrored. */
  release(name: string): void {
    const { host, catalogue, facts } = this.parts
    const { releases, by } = catalogue.entry(name)
    const standing = catalogue.standingOf(name)
    if (standing === 'mirror') return
    const isFoundHere = standing === 'undecided' && this.inheritance.of(name).length > 0
    const deciders = [...releases.values()].map(({ winner }) => winner.receipt.adder)
    if (by !== undefined && !isFoundHere) deciders.push(by)
    const other = deciders.find(peer => peer !== host.members.self.key)
    const byAdmin = other !== undefined || deciders.length + Number(isFoundHere) === 0
    if (byAdmin)
      this.requireAdmin(`${name} is ${other ? `${host.nameOf(other)}'s` : "in a team's scope"}`)
    facts.state(name, { kind: 'released', versions: [...releases.keys()], byAdmin })
    this.inheritance.forget(name)
  }

  /** Without a version it removes the tag. */
  tag(name: string, tag: string, version: string | undefined): void {
    const entry = this.entryToChange(name)
    checkTag(tag)
    const tags = Object.keys(resolveTags(entry.tags, [...entry.releases.values()]))
    if (version !== undefined) {
      this.releaseOf(name, version)
      if (!tags.includes(tag) && tags.length >= catalogueLimits.tagsPerName)
        throw new AreError('invalid', `${name} has ${tags.length} tags. Remove one first.`)
    } else if (tag === 'latest')
      throw new AreError('invalid', 'A package keeps its latest tag. Move it to another version.')
    else if (!tags.includes(tag)) throw new AreError('not-found', `${name} has no tag ${tag}.`)
    this.parts.facts.state(name, { kind: 'tagged', tag, version })
  }

  /** By version. An empty message takes a deprecation back. */
  deprecate(name: string, messages: Map<string, string>): void {
    this.entryToChange(name)
    const { deprecationChars } = catalogueLimits
    const statements = [...messages].map(([version, message]): Statement => {
      this.releaseOf(name, version)
      if (message.length <= deprecationChars) return { kind: 'deprecated', version, message }
      const fault = `A deprecation's message has ${deprecationChars} characters at most. Shorten it.`
      throw new AreError('invalid', fault)
    })
    this.stateAll(name, statements)
  }

  /** Where this peer's own files lost under a version, only those go. */
  withdraw(name: string, versions: string[]): void {
    const { host } = this.parts
    const statements = versions.map((version): Statement => {
      const release = this.releaseOf(name, version)
      const byAdmin = !this.hasPublished(release)
      const publisher = host.nameOf(release.winner.receipt.adder)
      if (byAdmin) this.requireAdmin(`${idOf({ name, version })} was published by ${publisher}`)
      return { kind: 'withdrawn', version, byAdmin }
    })
    this.stateAll(name, statements)
  }

  hasPublished(release: Release): boolean {
    const self = this.parts.host.members.self.key
    return [release.winner, ...rivalsOf(release)].some(({ receipt }) => receipt.adder === self)
  }

  /** Throws for a name that is not the team's. */
  teamEntry(name: string): Entry {
    const { catalogue } = this.parts
    const standing = catalogue.standingOf(name)
    if (standing === 'team') return catalogue.entry(name)
    const message =
      standing === 'mirror'
        ? `${name} is no package of the team, so its tags and versions are not changed here. \`are remove\` drops this peer's copy of a public one.`
        : `${name} may be a public package. If it is the team's, run \`are claim ${name}\` first.`
    throw new AreError('forbidden', message)
  }

  private stateAll(name: string, statements: Statement[]): void {
    const { facts } = this.parts
    facts.merge(...statements.map(statement => facts.sign(name, statement)))
  }

  private entryToChange(name: string): Entry {
    this.checkReservation(name)
    return this.teamEntry(name)
  }

  private releaseOf(name: string, version: string): Release {
    const { releases } = this.teamEntry(name)
    const release = releases.get(version)
    if (release) return release
    const known = releases.size > 0 ? ` It has ${[...releases.keys()].join(', ')}.` : ''
    throw new AreError('not-found', `${name} has no version ${oneLine(version)}.${known}`)
  }

  private checkReservation(name: string): void {
    const { host, reservations } = this.parts
    const here = host.members.self.name
    if (!reservations.isAllowed(name, here)) throw reserved(name, here)
  }

  private requireAdmin(fact: string): void {
    const { members } = this.parts.host
    if (members.wasAdmin(members.self.key)) return
    throw new AreError('forbidden', `${fact}. Only that peer or an admin may do this.`)
  }
}
