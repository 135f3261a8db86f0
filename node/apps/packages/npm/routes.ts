import { type Context, Hono } from 'hono'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { sameSiteOnly } from '../../../doors/api/origin.ts'
import { AreError } from '../../../errors.ts'
import type { ApiDoor } from '../../app.ts'
import type { PackagesParts } from '../parts.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { isPackageName, oneLine } from '../warehouse/manifest.ts'
import { levelOf, noEmbedding, tokenUnlessLocalRead } from './access.ts'
import { failures, notify, sendFile } from './answers.ts'
import { changingRoutes } from './changing-routes.ts'
import { formFor, integrityAskedBy, wantsReadme } from './client.ts'
import { Dependents } from './dependents.ts'
import type { Packument } from './packument.ts'
import { matched, packumentPath, tagsPath, unknownRequest } from './paths.ts'
import { readmeOf, readPackument } from './reading.ts'
import { searchFor } from './search.ts'
import { openTarball } from './tarballs.ts'
import { teamGuard } from './team-guard.ts'

/** The npm registry, for `/npm`. */
export function registryRoutes(parts: PackagesParts, door: ApiDoor): Hono {
  const { host, upstream } = parts
  const token = new LastingToken(host.store, 'registry')
  // Who needs a missing package may be a package of the team.
  const [forGuests, forMembers] = [new Dependents(), new Dependents()]
  const dependentsFor = (context: Context): Dependents =>
    levelOf(context) === 'guest' ? forGuests : forMembers
  const read = async (context: Context, name: string): Promise<Packument> => {
    const { packument, notices } = await readPackument(
      parts,
      dependentsFor(context),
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

  app.route('/', changingRoutes(parts))
  app.use(teamGuard(parts))

  app.get('/-/ping', context => context.json({}))
  app.get('/-/whoami', context => context.json({ username: host.members.self.name }))
  app.get('/-/v1/search', async context => {
    const { answer, notices } = await searchFor(
      parts,
      door,
      context.req.query(),
      levelOf(context),
      context.req.raw.signal,
    )
    notify(context, notices)
    return context.json(answer)
  })
  app.get('/-/package/*', async context => {
    const { name } = matched(context, tagsPath)
    return context.json((await read(context, name))['dist-tags'])
  })
  app.get('*', async (context, next) => {
    const { req } = context
    // A lockfile's URL keeps the path that it had on another registry, so any prefix will do.
    const named = packageAt(new URL(req.url).pathname)
    if (!named || !isPackageName(named.name)) return next()
    const wanted = { ...named, integrity: integrityAskedBy(req) }
    return sendFile(
      context,
      await openTarball(parts, dependentsFor(context), wanted, req.raw.signal),
    )
  })
  app.get('*', async context => {
    const { name, version } = matched(context, packumentPath)
    const packument = await read(context, name)
    if (version) return context.json(releaseIn(packument, version))
    if (wantsReadme(context.req)) packument.readme = await readmeOf(parts, packument)
    return context.json(packument)
  })
  app.all('*', context => {
    throw unknownRequest(context)
  })
  return app
}

function releaseIn({ name, versions, 'dist-tags': tags }: Packument, wanted: string): object {
  const version = Object.hasOwn(tags, wanted) ? (tags[wanted] as string) : wanted
  if (Object.hasOwn(versions, version)) return versions[version] as object
  throw new AreError('not-found', `${name} has no version or tag ${oneLine(wanted)}.`)
}
