// The paths of the registry. Clients send the slash of a scoped name escaped or not.
import { unescape as percentDecoded } from 'node:querystring'
import type { Context } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { AreError } from '../../../errors.ts'
import { isPackageName, oneLine } from '../warehouse/manifest.ts'

const namePattern = '(?<name>(?:@[^/]+/)?[^/]+)'
export const packumentPath = new RegExp(`^/npm/(?!-/)${namePattern}(?:/(?<version>[^/]+))?/?$`)
export const tagsPath = new RegExp(`^/npm/-/package/${namePattern}/dist-tags(?:/(?<tag>[^/]+))?$`)
export const revisionPath = new RegExp(`^/npm/(?!-/)${namePattern}/-rev/(?<revision>[^/]+)$`)

interface Named {
  name: string
  version?: string
  tag?: string
  revision?: string
}

export function pathOf({ req }: Context): string {
  return percentDecoded(new URL(req.url).pathname)
}

export function matched(context: Context, path: RegExp): Named {
  const groups = path.exec(pathOf(context))?.groups
  if (!groups?.name) throw unknownRequest(context)
  if (isPackageName(groups.name)) return { ...groups, name: groups.name }
  throw new AreError('not-found', `"${oneLine(groups.name)}" cannot be a package's name.`)
}

export function unknownRequest({ req }: Context): HTTPException {
  const message = `This registry has no ${req.method} ${oneLine(req.path)}. It serves install, view, search, publish, dist-tag, deprecate and unpublish. \`are npm-config\` stands in for login.`
  // npm takes a 404 to an unpublish for success.
  return new HTTPException(['PUT', 'DELETE'].includes(req.method) ? 405 : 404, { message })
}
