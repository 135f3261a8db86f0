// A graph's file is its arrays as they lie in memory, after a header of four 32-bit words.
import { readFile, writeFile } from 'node:fs/promises'
import { crc32 } from 'node:zlib'
import { AreError, hasCode } from '../../../errors.ts'
import { Dictionary } from './dictionary.ts'
import { Graph } from './graph.ts'
import { Rows } from './rows.ts'

const format = 1
const headerWords = 4

export function fileBytesOf({ spo, dictionary }: Graph): number {
  return (
    4 * (headerWords + 3 * spo.cells.length + dictionary.offsets.length) + dictionary.text.length
  )
}

export async function writeGraph(file: string, graph: Graph): Promise<void> {
  const { dictionary, spo, pos, ops } = graph
  const counts = Uint32Array.of(graph.size, dictionary.size)
  const checked = [counts, spo.cells, pos.cells, ops.cells, dictionary.offsets, dictionary.text]
  // The checksum of no bytes would start the sum anew.
  const parts = checked.filter(part => part.length > 0)
  const checksum = parts.reduce((sum, part) => crc32(part, sum), 0)
  const all = [Uint32Array.of(format, checksum), ...parts]
  const bytes = all.map(part => new Uint8Array(part.buffer, part.byteOffset, part.byteLength))
  await writeFile(file, bytes, { flag: 'wx', mode: 0o600, flush: true })
}

export async function readGraph(file: string, name: string): Promise<Graph> {
  const unusable = (fault: string): AreError =>
    new AreError(
      'disk',
      `The file of the knowledge base "${name}" is ${fault}. Load it again with \`are kb load ${name} FILE --replace\`.`,
    )
  const bytes = await readFile(file).catch(error => {
    throw hasCode(error, 'ENOENT') ? unusable('missing') : error
  })
  if (bytes.length < headerWords * 4) throw unusable('damaged')
  let read = 0
  const words = (count: number): Uint32Array => {
    const part = new Uint32Array(bytes.buffer, bytes.byteOffset + read, count)
    read += part.byteLength
    return part
  }
  const [itsFormat, checksum, triples = 0, terms = 0] = words(headerWords)
  if (itsFormat !== format) throw unusable(`damaged, or from a newer release (format ${itsFormat})`)
  if (checksum !== crc32(bytes.subarray(8))) throw unusable('damaged')
  const spo = new Rows(words(3 * triples))
  const pos = new Rows(words(3 * triples))
  const ops = new Rows(words(3 * triples))
  const offsets = words(terms + 1)
  return new Graph(new Dictionary(bytes.subarray(read), offsets), spo, pos, ops)
}
