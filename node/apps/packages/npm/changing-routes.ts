// The requests by which clients change a package, as libnpmpublish and npm's commands send them.
import { type Context, Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import pLimit from 'p-limit'
import semver from 'semver'
import { z } from 'zod'
import { limitedBody, parseBody } from '../../../doors/api/body.ts'
import { AreError } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { packageAt, tarballPathOf } from '../upstream/tarball-path.ts'
import { levelOf, registryUrlOf } from './access.ts'
import { notify } from './answers.ts'
import { matched, packumentPath, pathOf, revisionPath, tagsPath } from './paths.ts'
import { isPublication, publish } from './publishing.ts'

const editedSchema = z.object({
  _rev: z.string().optional(),
  versions: z.record(z.string(), z.object({ deprecated: z.string().optional() })),
})

export function changingRoutes(parts: PackagesParts): Hono {
  const { catalogue, team, sync } = parts
  const { changes } = team
  // A publication is in memory several times over while it is read.
  const inTurn = pLimit(1)

  /** Answers once the connected members have it, and names the others. */
  async function done(context: Context, notices: string[] = []): Promise<Response> {
    const later = await sync.tellEveryone()
    const delay = later.length > 0 ? [`${later.join(', ')} will follow when next connected.`] : []
    notify(context, [...notices, ...delay])
    return context.json({ ok: true })
  }

  /** A client sends back the whole document, so a version that is new to it would seem removed. */
  function checkRevision(name: string, revision: string | undefined): void {
    if (revision === changes.teamEntry(name).digest) return
    throw new AreError('conflict', `${name} has changed meanwhile. Run the command again.`)
  }

  function offered(name: string): string[] {
    const releases = [...changes.teamEntry(name).releases.values()]
    return releases.filter(release => catalogue.isAllowed(release)).map(({ version }) => version)
  }

  /** Returns notices. */
  function withdraw(name: string, versions: string[]): string[] {
    changes.withdraw(name, versions)
    return versions
      .filter(version => catalogue.entry(name).releases.has(version))
      .map(version => `This peer's files of ${name}@${version} are gone. Another publisher's stay.`)
  }

  function edit(name: string, body: unknown, mayWithdraw: boolean): string[] {
    const edited = editedSchema.safeParse(body).data
    const strange = new AreError(
      'invalid',
      'The registry takes one new version with its tarball, a deprecation or an unpublish. A package has no owners or stars here.',
    )
    if (!edited?._rev) throw strange
    checkRevision(name, edited._rev)
    const gone = offered(name).filter(version => !Object.hasOwn(edited.versions, version))
    if (gone.length > 0 && !mayWithdraw) throw strange
    if (gone.length > 0) return withdraw(name, gone)
    const { releases } = changes.teamEntry(name)
    const messages = Object.entries(edited.versions)
      .map(([version, { deprecated = '' }]): [string, string] => [version, deprecated])
      .filter(([version, message]) => message !== (releases.get(version)?.deprecated ?? ''))
    changes.deprecate(name, new Map(messages))
    return []
  }

  const app = new Hono()
  app.get('*', async (context, next) => {
    if (context.req.query('write') !== 'true') return next()
    // npm takes a 404 here for an unpublish that has been done.
    if (levelOf(context) === 'guest') {
      const message =
        "A change needs this peer's registry token. `are npm-config` prints it for .npmrc."
      throw new HTTPException(401, { message })
    }
    const { name } = matched(context, packumentPath)
    const view = await parts.exchange.versions(name)
    const { digest, releases } = changes.teamEntry(name)
    const versions = offered(name).map(version => {
      const dist = { tarball: registryUrlOf(context) + tarballPathOf({ name, version }) }
      return [version, { name, version, dist, deprecated: releases.get(version)?.deprecated }]
    })
    context.header('cache-control', 'no-store')
    return context.json({
      ...{ _id: name, _rev: digest, name, 'dist-tags': view.tags },
      versions: Object.fromEntries(versions.reverse()),
    })
  })

  app.on(['PUT', 'DELETE'], '*', async (_, next) => {
    await catalogue.caughtUp()
    await next()
  })
  app.put('/-/package/*', limitedBody, async context => {
    const { name, tag = '' } = matched(context, tagsPath)
    const body = parseBody(await context.req.text())
    const version = typeof body === 'string' && semver.clean(body, { loose: true })
    if (!version) throw new AreError('invalid', 'A tag names one version, such as 1.2.3.')
    changes.tag(name, tag, version)
    return done(context)
  })
  app.delete('/-/package/*', context => {
    const { name, tag = '' } = matched(context, tagsPath)
    changes.tag(name, tag, undefined)
    return done(context)
  })

  app.put('*', limitedBody, async context => {
    if (revisionPath.test(pathOf(context))) {
      const { name, revision } = matched(context, revisionPath)
      const body = parseBody(await context.req.text())
      return done(context, edit(name, { ...Object(body), _rev: revision }, true))
    }
    const { name } = matched(context, packumentPath)
    return inTurn(async () => {
      const body = parseBody(await context.req.text())
      if (!isPublication(body)) return done(context, edit(name, body, false))
      notify(context, await publish(parts, name, body))
      return context.json({ ok: true }, 201)
    })
  })

  app.delete('*', context => {
    const tarball = packageAt(new URL(context.req.url).pathname.replace(/\/-rev\/[^/]*$/, ''))
    if (tarball) {
      // The last step of an unpublish, whose PUT has withdrawn the version already.
      const { name, version } = tarball
      const isGone = changes.teamEntry(name).retracted.some(it => it.receipt.version === version)
      return done(context, isGone ? [] : withdraw(name, [version]))
    }
    const { name, revision } = matched(context, revisionPath)
    checkRevision(name, revision)
    return done(context, withdraw(name, offered(name)))
  })
  return app
}
