import semver from 'semver'
import { tagOf, tagsIn } from '../../../../agents/apps/packages/formats/shares.ts'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import type { Component } from '../warehouse/component.ts'
import { trialLimits } from './limits.ts'
import type { Request } from './request.ts'

export interface Step extends PackageVersion {
  /** Goes on after this package. */
  cursor: string
}

interface Held {
  /** By name, then newest first. */
  list(): Component[]
  versions(name: string): Component[]
}

/** The packages that a request has still to try. Unless it names them, the likely ones come first. */
export function remaining(
  warehouse: Held,
  { packages, cursor, except, only }: Request,
  isLikely: (held: Component) => boolean = () => false,
): Step[] {
  const [others, own] = [tagsIn(except ?? ''), tagsIn(only ?? '')]
  const isShare = (held: Component): boolean =>
    only === undefined ? !others.has(tagOf(held)) : own.has(tagOf(held))
  if (packages) {
    if (cursor !== undefined && !/^\d+$/.test(cursor)) throw strangeCursor()
    const steps = packages.map((wanted, at) => ({ ...wanted, cursor: `${at + 1}` }))
    return steps.slice(Number(cursor ?? 0)).filter(({ name, version }) => {
      const held = warehouse.versions(name).find(it => it.version === version)
      return !held || isShare(held)
    })
  }
  // The cursor names a package and not a place, since the warehouse may change between slices.
  // So may what is known to be likely, and so it names those too.
  const all = warehouse.list().filter(isShare)
  const [lastName = '', lastVersion = '', lastRound = 'rest', chosen = ''] =
    cursor?.split(' ') ?? []
  if (cursor !== undefined && !semver.valid(lastVersion)) throw strangeCursor()
  const tags =
    cursor === undefined
      ? all.filter(isLikely).slice(0, trialLimits.likelyPackages).map(tagOf).join('')
      : chosen
  const likely = tagsIn(tags)
  const stepsOf = (round: 'likely' | 'rest'): Step[] =>
    all
      .filter(held => likely.has(tagOf(held)) === (round === 'likely'))
      .map(({ name, version }) => ({
        name,
        version,
        cursor: `${name} ${version} ${round} ${tags}`,
      }))
  if (cursor === undefined) return [...stepsOf('likely'), ...stepsOf('rest')]
  const isLater = ({ name, version }: Step): boolean =>
    name === lastName ? semver.lt(version, lastVersion) : name > lastName
  if (lastRound === 'rest') return stepsOf('rest').filter(isLater)
  return [...stepsOf('likely').filter(isLater), ...stepsOf('rest')]
}

function strangeCursor(): AreError {
  return new AreError('invalid', 'The cursor must come from the last report on the same request.')
}
