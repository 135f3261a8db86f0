import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import type { VisibleWarehouse } from '../catalogue/visible.ts'
import type { Request } from './request.ts'

export interface Step extends PackageVersion {
  /** Goes on after this package. */
  cursor: string
}

/** The packages that a request has still to try, in order. */
export function remaining(
  warehouse: Pick<VisibleWarehouse, 'list'>,
  { packages, cursor }: Request,
): Step[] {
  if (packages) {
    if (cursor !== undefined && !/^\d+$/.test(cursor)) throw strangeCursor()
    const steps = packages.map((wanted, at) => ({ ...wanted, cursor: `${at + 1}` }))
    return steps.slice(Number(cursor ?? 0))
  }
  // The cursor names a package and not a place, since the warehouse may change between slices.
  const steps = warehouse
    .list()
    .map(({ name, version }) => ({ name, version, cursor: `${name} ${version}` }))
  if (cursor === undefined) return steps
  const [lastName = '', lastVersion = ''] = cursor.split(' ')
  if (!semver.valid(lastVersion)) throw strangeCursor()
  return steps.filter(({ name, version }) =>
    name === lastName ? semver.lt(version, lastVersion) : name > lastName,
  )
}

function strangeCursor(): AreError {
  return new AreError('invalid', 'The cursor must come from the last report on the same request.')
}
