import { unescape as percentDecoded } from 'node:querystring'
import { type Context, Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import pLimit from 'p-limit'
import { limitedBody, parseBody } from '../../../doors/api/body.ts'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { sameSiteOnly } from '../../../doors/api/origin.ts'
import { AreError } from '../../../errors.ts'
import type { ApiDoor } from '../../app.ts'
import type { PackagesParts } from '../parts.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { isPackageName, oneLine } from '../warehouse/manifest.ts'
import { noEmbedding, tokenUnlessLocalRead } from './access.ts'
import { failures, notify, sendFile } from './answers.ts'
import { formFor, integrityAskedBy, wantsReadme } from './client.ts'
import { Dependents } from './dependents.ts'
import type { Packument } from './packument.ts'
import { publish, removeTag, setTag } from './publishing.ts'
import { readmeOf, readPackument } from './reading.ts'
import { searchFor } from './search.ts'
import { openTarball } from './tarballs.ts'

// Clients send the slash of a scoped name escaped or not, so these are matched after decoding.
const namePattern = '(?<name>(?:@[^/]+/)?[^/]+)'
const packumentPath = new RegExp(`^/npm/(?!-/)${namePattern}(?:/(?<version>[^/]+))?/?$`)
const tagsPath = new RegExp(`^/npm/-/package/${namePattern}/dist-tags(?:/(?<tag>[^/]+))?$`)

/** The npm registry, for `/npm`. */
export function registryRoutes(parts: PackagesParts, door: ApiDoor): Hono {
  const { host, upstream } = parts
  const token = new LastingToken(host.store, 'registry')
  const dependents = new Dependents()
  // A publication is in memory several times over while it is read.
  const inTurn = pLimit(1)
  const read = async (context: Context, name: string): Promise<Packument> => {
    const { packument, notices } = await readPackument(
      parts,
      dependents,
      name,
      formFor(context.req),
    )
    notify(context, notices)
    return packument
  }

  const app = new Hono()
  app.onError(failures(host.log))
  app.use(
    sameSiteOnly(host.apiUrl),
    noEmbedding,
    tokenUnlessLocalRead(() => [token.current, door.token]),
    async (context, next) => {
      host.halted.throwIfAborted()
      if (context.req.header('user-agent') === upstream.userAgent)
        throw new AreError('unreachable', 'A peer cannot be its own upstream.')
      // What the network holds changes at any time.
      context.header('cache-control', 'no-cache')
      context.header('vary', 'accept')
      await next()
      await host.store.durable()
    },
  )

  app.get('/-/ping', context => context.json({}))
  app.get('/-/whoami', context => context.json({ username: host.members.self.name }))
  app.get('/-/v1/search', async context => {
    const { answer, notices } = await searchFor(
      parts,
      door,
      context.req.query(),
      context.req.raw.signal,
    )
    notify(context, notices)
    return context.json(answer)
  })
  app.get('/-/package/*', async context => {
    const { name } = matched(context, tagsPath)
    return context.json((await read(context, name))['dist-tags'])
  })
  app.put('/-/package/*', limitedBody, async context => {
    const { name, tag = '' } = matched(context, tagsPath)
    await setTag(parts, name, tag, parseBody(await context.req.text()))
    return context.json({ ok: true })
  })
  app.delete('/-/package/*', async context => {
    const { name, tag = '' } = matched(context, tagsPath)
    await removeTag(parts, name, tag)
    return context.json({ ok: true })
  })
  app.get('*', async (context, next) => {
    const { req } = context
    // A lockfile's URL keeps the path that it had on another registry, so any prefix will do.
    const named = packageAt(new URL(req.url).pathname)
    if (!named || !isPackageName(named.name)) return next()
    const wanted = { ...named, integrity: integrityAskedBy(req) }
    return sendFile(context, await openTarball(parts, dependents, wanted, req.raw.signal))
  })
  app.get('*', async context => {
    const { name, version } = matched(context, packumentPath)
    const packument = await read(context, name)
    if (version) return context.json(releaseIn(packument, version))
    if (wantsReadme(context.req)) packument.readme = await readmeOf(parts, packument)
    return context.json(packument)
  })
  app.put('*', limitedBody, async context => {
    const { name } = matched(context, packumentPath)
    await inTurn(async () => publish(parts, name, parseBody(await context.req.text())))
    return context.json({ ok: true }, 201)
  })
  app.all('*', context => {
    throw unknownRequest(context)
  })
  return app
}

function matched(context: Context, path: RegExp): { name: string; version?: string; tag?: string } {
  const groups = path.exec(percentDecoded(new URL(context.req.url).pathname))?.groups
  if (!groups?.name) throw unknownRequest(context)
  if (isPackageName(groups.name)) return { ...groups, name: groups.name }
  throw new AreError('not-found', `"${oneLine(groups.name)}" cannot be a package's name.`)
}

function releaseIn({ name, versions, 'dist-tags': tags }: Packument, wanted: string): object {
  const version = Object.hasOwn(tags, wanted) ? (tags[wanted] as string) : wanted
  if (Object.hasOwn(versions, version)) return versions[version] as object
  throw new AreError('not-found', `${name} has no version or tag ${oneLine(wanted)}.`)
}

function unknownRequest({ req }: Context): HTTPException {
  const message = `This registry has no ${req.method} ${oneLine(req.path)}. It serves install, view, search, publish and dist-tag. \`are npm-config\` stands in for login, and \`are remove\` for unpublish.`
  // npm takes a 404 to an unpublish for success.
  return new HTTPException(['PUT', 'DELETE'].includes(req.method) ? 405 : 404, { message })
}
