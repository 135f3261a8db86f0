import { createReadStream } from 'node:fs'
import { extname } from 'node:path'
import {
  AclError,
  type AclFormat,
  type AclMessage,
  formatAcl,
  parseAcl,
} from '../../../../agents/apps/fipa/acl/index.ts'
import { aclLimits } from '../../../../agents/apps/fipa/acl/limits.ts'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { charsetNamed, textOf } from './charset.ts'
import { jsonOf, readJson } from './json-form.ts'

export type FileFormat = AclFormat | 'json'

export interface Conversion {
  from?: FileFormat
  to: FileFormat
  charset: string
}

/** Returns text, or for JSON its value. The file `-` is standard input. */
export async function convertFile(file: string, conversion: Conversion): Promise<string | object> {
  const { from, to } = conversion
  try {
    const charset = charsetNamed(conversion.charset)
    const text = textOf(await bytesIn(file), charset)
    const format = from ?? formatOf(file, text)
    const message: AclMessage =
      format === 'json' ? readJson(text) : parseAcl(text, format, { charset })
    return to === 'json' ? jsonOf(message) : formatAcl(message, to)
  } catch (error) {
    if (!(error instanceof AclError)) throw error
    throw new AreError('invalid', `${file === '-' ? 'Standard input' : file}: ${error.message}`)
  }
}

/** FIPA and KQML look alike but read a backslash differently, so only the name tells them apart. */
function formatOf(file: string, text: string): FileFormat {
  const first = text.trimStart()[0]
  if (first === '{') return 'json'
  if (first === '<') return 'xml'
  return extname(file).toLowerCase() === '.kqml' ? 'kqml' : 'fipa'
}

async function bytesIn(file: string): Promise<Buffer> {
  const chunks: Buffer[] = []
  let sizeBytes = 0
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      chunks.push(chunk)
      sizeBytes += chunk.length
      if (sizeBytes > aclLimits.textChars) break
    }
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw new AclError('There is no such file.')
    if (hasCode(error, 'EISDIR')) throw new AclError('This is a folder. Name a file in it.')
    throw new AclError(`It cannot be read (${messageOf(error)}).`)
  }
  if (sizeBytes <= aclLimits.textChars) return Buffer.concat(chunks)
  throw new AclError(`It is over ${aclLimits.textChars / MiB} MiB, the limit for one message.`)
}
