import { readFile } from 'node:fs/promises'
import { Hono } from 'hono'
import { secureHeaders } from 'hono/secure-headers'
import { AreError } from '../../errors.ts'
import { distFile } from '../../platform/sandbox/dist-file.ts'
import { tokenIn } from '../api/credentials.ts'
import type { Sessions } from './sessions.ts'

const files = {
  'index.html': 'text/html; charset=utf-8',
  'main.js': 'text/javascript; charset=utf-8',
  'markdown-worker.js': 'text/javascript; charset=utf-8',
  'streams-worker.js': 'text/javascript; charset=utf-8',
  'main.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
}

const [none, self] = [["'none'"], ["'self'"]]

const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    ...{ defaultSrc: none, baseUri: none, formAction: none, frameAncestors: none },
    ...{ scriptSrc: self, workerSrc: self, styleSrc: self, imgSrc: self, connectSrc: self },
    // No text becomes markup or a script's address, but through these two.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: ['dompurify', 'workers'],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
})

/** For `/console`. The files hold no secret, so they need no token. */
export function consoleRoutes(sessions: Sessions): Hono {
  const app = new Hono().use(strictHeaders)
  for (const [name, type] of Object.entries(files)) {
    app.get(name === 'index.html' ? '/' : `/${name}`, async context => {
      const headers = { 'content-type': type, 'cache-control': 'no-store' }
      return context.body(await readFile(distFile(`console/${name}`), 'utf8'), 200, headers)
    })
  }
  // A token in a header, and no cookie: browsers send cookies to every port of a host.
  app.post('/session', context => {
    const token = sessions.redeem(tokenIn(context) ?? '', context.req.header('are-session'))
    if (token) return context.json({ token }, 200, { 'cache-control': 'no-store' })
    const message = 'That link has been used or has expired. Run `are console` for a new one.'
    throw new AreError('forbidden', message)
  })
  app.delete('/session', context => {
    sessions.end(tokenIn(context) ?? '')
    return context.json({})
  })
  return app
}
