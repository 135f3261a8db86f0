// What a caller needs that has no files of its own on the peer's machine, as a browser has none.
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { create } from 'tar'
import { z } from 'zod'
import { mineResult } from '../../../apps/mining/operations/mining.ts'
import { AreError } from '../../../errors.ts'
import type { Home } from '../../../home/layout.ts'
import { bundleLimits, consoleLimits, MiB } from '../../../limits.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { absolutePath, type Context, nothing, operation } from '../operation.ts'

export const consoleLink = operation({
  input: nothing,
  needsNoDisk: true,
  // A browser sends the part after the # to no one.
  run: (_, { sessions, apiUrl }) => ({
    url: `${apiUrl()}/console#ticket=${sessions.issueTicket()}`,
  }),
})

export const examples = operation({
  input: nothing,
  isForConsole: true,
  async run() {
    const folder = distFile('../examples')
    const names = (await readdir(folder)).filter(name => name.endsWith('.ts')).sort()
    const describe = async (name: string): Promise<Record<'name' | 'path' | 'about', string>> => {
      const path = join(folder, name)
      const [comment = ''] = /^(?:\/\/.*\r?\n)*/.exec(await readFile(path, 'utf8')) ?? []
      return { name, path, about: comment.replace(/^\/\/ ?/gm, '').trim() }
    }
    return Promise.all(names.map(describe))
  },
})

const uploadSchema = z.object({
  name: z.string().regex(/^[^/\\\0]{1,200}\.\w{1,8}$/, 'must be a name such as agent.ts'),
  base64: z.base64().max(2 * bundleLimits.codeBytes),
})

export const bundle = operation({
  input: z.object({ file: z.union([absolutePath, uploadSchema]) }),
  async run({ file }, { home }) {
    const { bundleAgent } = await import('../../bundling/bundle-agent.ts')
    if (typeof file === 'string') return bundleAgent(file)
    return inScratch(home, async folder => {
      await writeFile(join(folder, file.name), Buffer.from(file.base64, 'base64'))
      return bundleAgent(join(folder, file.name)).catch(error => {
        if (!(error instanceof AreError)) throw error
        throw new AreError(error.code, error.message.replaceAll(join(folder, '/'), ''))
      })
    })
  },
})

export const minePackage = operation({
  input: z.object({ id: z.int().positive() }),
  isForConsole: true,
  run: ({ id }, context: Context<never>) =>
    inScratch(context.home, async folder => {
      const name = `mined-${id}`
      const input = { id, out: join(folder, name), timeoutMs: 0 }
      const mined = await mineResult.run(input, { ...context, progress: () => {} })
      if (mined.status !== 'solved' || !mined.package)
        throw new AreError('conflict', `Request ${id} has no program: it is ${mined.status}.`)
      const chunks: Buffer[] = []
      let sizeBytes = 0
      for await (const chunk of create({ cwd: folder, gzip: true, portable: true }, [name])) {
        chunks.push(chunk)
        sizeBytes += chunk.length
        if (sizeBytes <= consoleLimits.downloadBytes) continue
        const message = `The package is over ${consoleLimits.downloadBytes / MiB} MiB. Write it with \`are history ${id} --out DIR\`.`
        throw new AreError('conflict', message)
      }
      const { source, dependencies, warnings } = mined.package
      return { name, source, dependencies, warnings, tgz: Buffer.concat(chunks).toString('base64') }
    }),
})

async function inScratch<T>(home: Home, work: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(home.scratch, { recursive: true })
  const folder = await mkdtemp(join(home.scratch, 'console-'))
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }))
}
