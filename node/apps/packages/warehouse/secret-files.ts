import { join } from 'node:path'
import { readAt } from '../../../platform/disk-files.ts'
import { warehouseLimits } from './limits.ts'

const secretPath = new RegExp(
  `(^|/)(${[
    String.raw`\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars`,
    String.raw`\.npmrc|\.yarnrc(\.yml)?|[._]netrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials`,
    String.raw`id_(rsa|dsa|ecdsa|ed25519)|\.ssh/.*`,
    String.raw`\.aws/credentials|\.docker/config\.json|\.kube/config`,
    String.raw`[^/]+\.(p12|pfx|jks|keystore|ppk|tfstate(\.backup)?)`,
  ].join('|')})$`,
  'i',
)
/** A pattern to fill in, or code that only reads the secrets. */
const harmlessPath = /[._-](example|sample|template|dist|defaults|schema)(\.env)?$|\.[cm]?[jt]s$/i
/** These hold certificates and settings too, so their content decides. */
const keyPath = /\.(pem|key)$|(^|\/)[^/]*(service[-_]?account|credentials|adminsdk)[^/]*\.json$/i

/** Sorts out what plainly holds secrets. The paths are relative to the folder, with forward slashes. */
export async function withoutSecrets(
  folder: string,
  files: string[],
): Promise<{ files: string[]; secrets: string[] }> {
  const secrets = new Set(files.filter(file => secretPath.test(file) && !harmlessPath.test(file)))
  for (const file of files.filter(file => keyPath.test(file))) {
    const start = await readAt(join(folder, file), 0, warehouseLimits.keyFileBytes)
    if (Buffer.from(start).includes('PRIVATE KEY')) secrets.add(file)
  }
  return { files: files.filter(file => !secrets.has(file)), secrets: [...secrets].sort() }
}
