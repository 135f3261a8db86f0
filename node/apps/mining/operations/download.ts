import { join } from 'node:path'
import { create } from 'tar'
import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import { inScratch } from '../../../home/scratch.ts'
import { consoleLimits, MiB } from '../../../limits.ts'
import { type Context, operation } from '../parts.ts'
import { entryOf, mineResult } from './mining.ts'

/** Unlike the package, it needs none of the components, whose holders may be off. */
export const mineSource = operation({
  summary: 'Get a mined program as source text',
  input: z.object({ id: z.int().positive() }),
  isForConsole: true,
  async run({ id }, context: Context<never>) {
    const { outcome, text } = entryOf(id, context)
    if (outcome?.kind !== 'found') throw new AreError('conflict', `Request ${id} has no program.`)
    const { compile } = await import('../composer/code/module-source.ts')
    return { source: compile(outcome.program, outcome.examples, text).source }
  },
})

export const minePackage = operation({
  summary: 'Get a mined program as a tarball',
  input: z.object({ id: z.int().positive() }),
  isForConsole: true,
  run: ({ id }, context: Context<never>) =>
    inScratch(context.host, async folder => {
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
      const { warnings } = mined.package
      return { name, warnings, tgz: Buffer.concat(chunks).toString('base64') }
    }),
})
