import { lstatSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { readAt } from '../../../platform/disk-files.ts'
import type { Files } from '../functions/reading/files.ts'
import { isText, textOf } from '../text-files.ts'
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

  async function take(path: string): Promise<Omit<LeftOut, 'path'> | undefined> {
    const { fileBytes, sniffedBytes } = sourceLimits
    if (secretData.test(path)) return { reason: secret }
    const file = join(folder, path)
    try {
      const isTooLarge = (sizes.get(path) ?? 0) > fileBytes
      const bytes = isTooLarge
        ? Buffer.from(await readAt(file, 0, sniffedBytes))
        : readFileSync(file)
      if (!isText(path, bytes)) return undefined
      if (isTooLarge) return { reason: `it is over ${fileBytes / MiB} MiB`, isUnread: true }
      if (privateKey.test(textOf(bytes))) return { reason: 'it holds a private key' }
      files.set(path, bytes)
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) return { reason: messageOf(error), isUnread: true }
    }
    return undefined
  }

  let textBytes = 0
  for (const path of sorted.files) {
    const omission = await take(path)
    if (omission) leftOut.push({ path, ...omission })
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
