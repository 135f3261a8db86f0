// What a caller needs that has no files of its own on the peer's machine, as a browser has none.

import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import { inScratch } from '../../../home/scratch.ts'
import { bundleLimits } from '../../../limits.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { absolutePath, nothing } from '../input.ts'
import { operation } from '../peer-parts.ts'

export const consoleLink = operation({
  summary: 'Make a link that signs one browser in to the console',
  input: nothing,
  needsNoDisk: true,
  // A browser sends the part after the # to no one.
  run: (_, { sessions, apiUrl }) => ({
    url: `${apiUrl()}/console#ticket=${sessions.issueTicket()}`,
  }),
})

export const examples = operation({
  summary: 'List the example agents',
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
  summary: "Bundle an agent's file for run",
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
