import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { pathToFileURL } from 'node:url'
import { createGunzip, gunzipSync } from 'node:zlib'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { KiB, MiB } from '../../../limits.ts'
import { readTurtle, TurtleError, type TurtleOptions } from '../graph/turtle.ts'
import { knowledgeLimits } from '../limits.ts'

export interface Source {
  /** For messages. */
  name: string
  bytes: Buffer
  baseIri: string | undefined
}

const lineFeed = 0x0a
const pieceBytes = 64 * KiB

export async function fileSource(file: string, baseIri?: string): Promise<Source> {
  const refusal = (fault: string): AreError =>
    new AreError('invalid', `${file} ${fault}. Nothing was loaded.`)
  const unreadable = (error: unknown): never => {
    throw refusal(
      hasCode(error, 'ENOENT') ? 'does not exist' : `cannot be read (${messageOf(error)})`,
    )
  }
  const { fileBytes } = knowledgeLimits
  const stats = await stat(file).catch(unreadable)
  if (!stats.isFile()) throw refusal('is not a regular file. Name Turtle or N-Triples files')
  if (stats.size > fileBytes) throw refusal(`is over ${fileBytes / MiB} MiB. Split it`)
  const isPacked = /\.gz$/i.test(file)
  if (isPacked && (await unpacksPast(file, fileBytes).catch(unreadable)))
    throw refusal(`unpacks to over ${fileBytes / MiB} MiB. Split it`)
  const bytes = await readFile(file)
    .then(read => (isPacked ? gunzipSync(read, { maxOutputLength: fileBytes }) : read))
    .catch(unreadable)
  return { name: file, bytes, baseIri: baseIri ?? pathToFileURL(file).href }
}

/** Counts without keeping. The size in a gzip file's trailer is modulo 4 GiB, and of its last member. */
async function unpacksPast(file: string, limitBytes: number): Promise<boolean> {
  let sizeBytes = 0
  const count = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) {
      sizeBytes += chunk.length
      if (sizeBytes > limitBytes) return
    }
  }
  await pipeline(createReadStream(file), createGunzip({ chunkSize: MiB }), count).catch(error => {
    if (sizeBytes <= limitBytes) throw error
  })
  return sizeBytes > limitBytes
}

export function readSource(
  { name, bytes, baseIri }: Source,
  listeners: Pick<TurtleOptions, 'onTriple' | 'onPrefix'>,
): void {
  if (!isUtf8(bytes)) {
    const error = new TurtleError('This line is not UTF-8', firstLineNotUtf8(bytes))
    throw error.in(name, 'Nothing was loaded. Save the file as UTF-8.')
  }
  // The same text gets the same blank nodes, so a load that is repeated adds nothing.
  const digest = createHash('sha256').update(`${baseIri}\n`).update(bytes).digest('hex')
  try {
    readTurtle(piecesOf(bytes), { ...listeners, baseIri, scope: `b${digest.slice(0, 16)}` })
  } catch (error) {
    if (!(error instanceof TurtleError)) throw error
    throw error.in(name, 'Nothing was loaded. It must be Turtle or N-Triples.')
  }
}

function* piecesOf(bytes: Buffer): Generator<string> {
  // Beside line feeds, a lone CR inside a literal is part of its text.
  if (!bytes.includes(lineFeed)) {
    yield bytes.toString().replaceAll('\r', '\n')
    return
  }
  for (let from = 0; from < bytes.length; ) {
    const to = endOfLine(bytes, from + pieceBytes)
    yield bytes.toString('utf8', from, to)
    from = to
  }
}

function firstLineNotUtf8(bytes: Buffer): number {
  for (let from = 0, line = 1; ; line++) {
    const to = endOfLine(bytes, from)
    if (!isUtf8(bytes.subarray(from, to))) return line
    from = to
  }
}

function endOfLine(bytes: Buffer, from: number): number {
  return bytes.indexOf(lineFeed, from) + 1 || bytes.length
}
