import { type Context, Hono } from 'hono'
import { limitedBody } from '../../../doors/api/body.ts'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { AreError } from '../../../errors.ts'
import type { ApiDoor } from '../../app.ts'
import type { PackagesParts } from '../parts.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { isPackageName, oneLine } from '../warehouse/manifest.ts'
import { guard, levelOf, requireToken } from './access.ts'
import {
  failures,
  type JsonAnswer,
  notify,
  sendJson,
  sendTarball,
  setCommonHeaders,
} from './answers.ts'
import { audit, auditPaths } from './audit.ts'
import { changingRoutes } from './changing-routes.ts'
import { formFor, installerOf, integrityAskedBy, wantsReadme } from './client.ts'
import { Dependents } from './dependents.ts'
import type { Packument } from './packument.ts'
import { matched, packumentPath, tagsPath, unknownRequest } from './paths.ts'
import { ReaderTokens } from './reader-tokens.ts'
import { Packuments } from './reading.ts'
import { integrityAt } from './repack-path.ts'
import { searchFor } from './search.ts'
import { Tarballs } from './tarballs.ts'
import { teamGuard } from './team-guard.ts'

/** The npm registry, for `/npm`. */
export function registryRoutes(parts: PackagesParts, door: ApiDoor): Hono {
  const { host, upstream } = parts
  const token = new LastingToken(host.store, 'registry')
  const readers = new ReaderTokens(host)
  const packuments = new Packuments(parts)
  const tarballs = new Tarballs(parts)
  // Who needs a missing package may be a package of the team.
  const [forGuests, forMembers] = [new Dependents(), new Dependents()]
  const dependentsFor = (context: Context): Dependents =>
    levelOf(context) === 'guest' ? forGuests : forMembers
  const read = async (context: Context, name: string): Promise<JsonAnswer> => {
    const { answer, notices } = await packuments.read(
      name,
      formFor(context),
      dependentsFor(context),
    )
    notify(context, notices)
    return answer
  }

  const app = new Hono()
  app.onError(failures(host.log))
  app.use(
    async (context, next) => {
      setCommonHeaders(context)
      host.halted.throwIfAborted()
      if (context.req.header('user-agent') === upstream.userAgent)
        throw new AreError('unreachable', 'A peer cannot be its own upstream.')
      await next()
      if (context.req.method !== 'GET') await host.store.durable()
    },
    guard({
      apiUrl: host.apiUrl,
      publicUrl: () => host.settings.current.publicUrl,
      writers: () => [token.current, door.token],
      isReader: given => readers.admits(given),
    }),
  )

  app.route('/', changingRoutes(parts))
  app.use(teamGuard(parts))

  app.get('/-/ping', context => context.json({}))
  app.get('/-/whoami', context => {
    requireToken(context)
    return context.json({ username: host.members.self.name })
  })
  app.get('/-/v1/search', async context => {
    const { req } = context
    const { answer, notices } = await searchFor(
      parts,
      door,
      req.query(),
      levelOf(context),
      req.raw.signal,
    )
    notify(context, notices)
    return context.json(answer)
  })
  for (const path of auditPaths)
    app.post(`/${path}`, limitedBody, async context =>
      context.json(await audit(parts, path, context.req)),
    )
  app.get('/-/package/*', async context => {
    const { name } = matched(context, tagsPath)
    return context.json((await read(context, name)).parse<Packument>()['dist-tags'])
  })
  app.get('*', async (context, next) => {
    const { req } = context
    // A lockfile's URL keeps the path that it had on another registry, so any prefix will do.
    const named = packageAt(new URL(req.url).pathname)
    if (!named || !isPackageName(named.name)) return next()
    const tarball = await tarballs.open({
      ...named,
      integrity: integrityAskedBy(req) ?? integrityAt(req.path),
      installer: installerOf(req),
      dependents: dependentsFor(context),
      signal: () => req.raw.signal,
    })
    return sendTarball(context, tarball)
  })
  app.get('*', async context => {
    const { name, version } = matched(context, packumentPath)
    const answer = await read(context, name)
    if (version) return context.json(releaseIn(answer.parse(), version))
    if (!wantsReadme(context.req)) return sendJson(context, answer)
    const packument = answer.parse<Packument>()
    return context.json({ ...packument, readme: await packuments.readmeOf(packument) })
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
