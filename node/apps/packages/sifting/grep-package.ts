import type { ReadEntry } from 'tar'
import type { Pattern, SourceLine } from '../../../../agents/apps/packages/formats/search.ts'
import { messageOf } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { OverCpuLimit, Preempted, withinCpuTime } from '../../../platform/threads/cpu-limit.ts'
import { isText, textOf } from '../text-files.ts'
import { readArchive } from '../warehouse/archive.ts'
import { compareText } from '../warehouse/component.ts'
import { siftingLimits } from './limits.ts'

export interface GrepOrder {
  tarball: string
  pattern: Pattern
}

export interface Grepped {
  lines: SourceLine[]
  lineCount: number
  /** Why some of the package was not searched. */
  fault?: string
  isTooSlow?: boolean
}

export interface Grepping {
  request: GrepOrder
  result: Grepped
}

interface SourceFile {
  file: string
  text: string
}

/** Prose and source maps would only repeat what the code says. */
const notSource =
  /\.(md|markdown|rst|map)$|(^|\/)(readme|licen[cs]e|changelog|history|authors|notice)(\.txt)?$/i
const charsBeforeMatch = 40

/** Searches each line of a package's source. It blocks its thread, so only a worker calls it. */
export async function grepPackage({ tarball, pattern }: GrepOrder): Promise<Grepped> {
  const expression = new RegExp(pattern.source, pattern.flags)
  const grepped: Grepped = { lines: [], lineCount: 0 }
  // A time limit costs far more than the search of a small file, so many share one.
  let batch: SourceFile[] = []
  let batchBytes = 0

  function searchBatch(): void {
    const { patternMs, patternMsPerMiB, linesPerPackage } = siftingLimits
    let current = ''
    const searchAll = (): Grepped[] =>
      batch.map(({ file, text }) => {
        current = file
        return grepText(expression, file, text)
      })
    try {
      const found = withinCpuTime(patternMs + (batchBytes / MiB) * patternMsPerMiB, searchAll)
      for (const { lineCount } of found) grepped.lineCount += lineCount
      // Copies of the same files list them in any order, and must show the same lines.
      grepped.lines = [...grepped.lines, ...found.flatMap(({ lines }) => lines)]
        .sort((one, other) => compareText(one.file, other.file))
        .slice(0, linesPerPackage)
    } catch (error) {
      if (error instanceof Preempted) {
        searchBatch()
        return
      }
      grepped.isTooSlow = true
      grepped.fault = `The pattern ${error instanceof OverCpuLimit ? 'is too slow for' : 'overflows on'} ${current}.`
    }
    batch = []
    batchBytes = 0
  }

  function take(file: string, bytes: Buffer): void {
    if (grepped.isTooSlow) return
    batch.push({ file, text: textOf(bytes) })
    batchBytes += bytes.length
    if (batchBytes >= siftingLimits.batchBytes) searchBatch()
  }

  function visit(path: string, entry: ReadEntry): void {
    const file = path.slice(0, siftingLimits.pathChars)
    const isTooLarge = entry.size > siftingLimits.fileBytes
    if (!notSource.test(path)) {
      const chunks: Buffer[] = []
      entry.on('end', () => {
        const bytes = Buffer.concat(chunks)
        if (!isText(path, bytes)) return
        if (!isTooLarge) take(file, bytes)
        else grepped.fault ??= `${file} is over ${siftingLimits.fileBytes / MiB} MiB.`
      })
      entry.on('data', chunk => (!isTooLarge || chunks.length === 0) && chunks.push(chunk))
    }
    entry.resume()
  }

  await readArchive(tarball, visit).catch(error => {
    grepped.fault = messageOf(error)
  })
  if (batch.length > 0) searchBatch()
  return grepped
}

function grepText(expression: RegExp, file: string, text: string): Grepped {
  const found: Grepped = { lines: [], lineCount: 0 }
  const lines = text.split(/\r\n?|\n/)
  if (lines.at(-1) === '') lines.pop()
  for (const [at, line] of lines.entries()) {
    const column = line.search(expression)
    if (column >= 0 && ++found.lineCount <= siftingLimits.linesPerPackage)
      found.lines.push({ file, line: at + 1, text: excerpt(line, column) })
  }
  return found
}

function excerpt(line: string, column: number): string {
  const { lineChars } = siftingLimits
  const start = line.length > lineChars ? Math.max(0, column - charsBeforeMatch) : 0
  const part = line.slice(start, start + lineChars).replace(/^\p{Cs}|\p{Cs}$/gu, '')
  return `${start > 0 ? '…' : ''}${part.trim()}${start + lineChars < line.length ? '…' : ''}`
}
