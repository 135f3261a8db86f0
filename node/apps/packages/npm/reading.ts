import { AreError, messageOf } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import type { Detail, UpstreamPackument } from '../upstream/upstream.ts'
import { idOf } from '../warehouse/component.ts'
import type { NetworkView } from '../warehouse/exchange.ts'
import { notFound, soleCopy } from '../warehouse/network-view.ts'
import { profileOf } from '../warehouse/profile.ts'
import { type Dependents, whoNeeds } from './dependents.ts'
import { type Form, type Packument, packumentOf } from './packument.ts'

export interface Reading {
  packument: Packument
  /** What the user should hear although the request succeeds. */
  notices: string[]
}

export function mayAskUpstream({ catalogue, upstream }: PackagesParts, name: string): boolean {
  return upstream.isSet && catalogue.mayAskUpstream(name)
}

export async function readPackument(
  parts: PackagesParts,
  dependents: Dependents,
  name: string,
  form: Form & { detail: Detail },
): Promise<Reading> {
  const view = await parts.exchange.versions(name)
  const beyond = await askUpstream(parts, view, form.detail).catch(error => {
    if (!(error instanceof AreError)) throw error
    // As a server's error it would be tried again for over a minute.
    throw missing(parts, view, dependents, ` ${error.message}`)
  })
  const packument = packumentOf(view, beyond, form)
  const { versions, 'dist-tags': tags } = packument
  const listed = Object.keys(versions)
  if (listed.length === 0)
    throw missing(
      parts,
      view,
      dependents,
      mayAskUpstream(parts, name) ? ' The upstream lacks it too.' : '',
    )

  for (const version of [...view.versions.map(it => it.version).reverse(), tags.latest ?? '']) {
    dependents.note(idOf({ name, version }), versions[version] ?? {})
  }
  const unmet = dependents.unmet(name, listed)
  const gaps = unmet.map(need => notFound(view, need.range).message + whoNeeds([need]))
  return { packument, notices: [...view.notices, ...conflictsIn(view), ...gaps] }
}

/** The peers' README of the latest version costs a download, so only `npm view` gets it. */
export async function readmeOf(
  { exchange }: PackagesParts,
  packument: Packument,
): Promise<unknown> {
  if (packument.readme) return packument.readme
  try {
    return (await profileOf(exchange, { name: packument.name })).readme
  } catch (error) {
    if (error instanceof AreError) return undefined
    throw error
  }
}

async function askUpstream(
  parts: PackagesParts,
  { name, versions }: NetworkView,
  detail: Detail,
): Promise<UpstreamPackument | undefined> {
  if (!mayAskUpstream(parts, name)) return undefined
  const { upstream } = parts
  return versions.length > 0
    ? upstream.packumentIfHandy(name, detail)
    : upstream.packument(name, detail)
}

function missing(
  { library }: PackagesParts,
  view: NetworkView,
  dependents: Dependents,
  ofUpstream: string,
): AreError {
  const needs = whoNeeds(dependents.of(view.name))
  return new AreError(
    'not-found',
    notFound(view, 'latest').message + library.whoHad(view.name) + needs + ofUpstream,
  )
}

function conflictsIn({ versions }: NetworkView): string[] {
  return versions.flatMap(held => {
    try {
      soleCopy(held)
      return []
    } catch (conflict) {
      return [`Conflict: ${messageOf(conflict)}`]
    }
  })
}
