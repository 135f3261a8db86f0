import { lstatSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import type { Files } from '../functions/reading/files.ts'
import { isText } from '../text-files.ts'
import { withoutSecrets } from '../warehouse/secret-files.ts'
import { sourceLimits } from './limits.ts'
import type { LeftOut } from './tree.ts'

/** Nothing has to run from a tree, so it can do without more files than a package can. */
const secretData =
  /(^|[/._-])(secrets?|credentials)(\.(json|ya?ml|toml|ini|txt))?$|\.(tfvars|key)$/i
const privateKey =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[^-]{0,8}(?:[\w+/]{40}|Proc-Type)/
const secret = 'it may hold secrets'

/** The text files among `paths`. Links are not followed, since they may lead out of the tree. */
export async function readFiles(
  folder: string,
  paths: string[],
): Promise<{ files: Files; leftOut: LeftOut[] }> {
  const files: Files = new Map()
  const leftOut: LeftOut[] = []
  const homes = paths
    .filter(path => posix.basename(path) === 'peer.key')
    .map(path => path.slice(0, -'peer.key'.length))
  for (const home of homes) leftOut.push({ path: home || '.', reason: "it is a peer's home" })
  const sizes = new Map<string, number>()
  for (const path of paths.filter(it => !homes.some(home => it.startsWith(home)))) {
    const stats = lstatSync(join(folder, path), { throwIfNoEntry: false })
    if (stats?.isFile()) sizes.set(path, stats.size)
    else if (stats?.isSymbolicLink()) leftOut.push({ path, reason: 'it is a link' })
  }
  const sorted = await withoutSecrets(folder, [...sizes.keys()])
  for (const path of sorted.secrets) leftOut.push({ path, reason: secret })

  function take(path: string): string | undefined {
    if (secretData.test(path)) return secret
    if ((sizes.get(path) ?? 0) > sourceLimits.fileBytes)
      return `it is over ${sourceLimits.fileBytes / MiB} MiB`
    try {
      const bytes = readFileSync(join(folder, path))
      if (privateKey.test(bytes.toString('latin1'))) return 'it holds a private key'
      if (isText(path, bytes)) files.set(path, bytes)
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) return messageOf(error)
    }
    return undefined
  }

  let textBytes = 0
  for (const path of sorted.files) {
    const reason = take(path)
    if (reason) leftOut.push({ path, reason })
    textBytes += files.get(path)?.length ?? 0
    if (textBytes > sourceLimits.textBytes)
      throw tooLarge(folder, `${sourceLimits.textBytes / MiB} MiB of text`)
  }
  return { files, leftOut }
}

export function tooLarge(folder: string, limit: string): AreError {
  return new AreError(
    'invalid',
    `${folder} has more than ${limit}. Add its folders one by one, or have git ignore some.`,
  )
}
