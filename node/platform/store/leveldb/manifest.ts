// Which files make up a store (LevelDB's db/version_edit.cc).
import { Cursor, Malformed } from './coding.ts'
import { readLog } from './log-file.ts'

export interface TableEntry {
  name: string
  sizeBytes: number
  /** Of the newest write to the empty key, which sorts first. 0 if the table lacks that key. */
  emptyKeySequence: number
}

export interface Manifest {
  /** Of the oldest log whose writes are in no table yet. 0 while a store is being made. */
  logNumber: number
  /** LevelDB numbers each put and delete. */
  lastSequence: number
  tables: TableEntry[]
}

const tags = {
  comparator: 1,
  logNumber: 2,
  nextFileNumber: 3,
  lastSequence: 4,
  compactPointer: 5,
  deletedFile: 6,
  newFile: 7,
  previousLogNumber: 9,
}

export function fileName(number: number, extension: 'ldb' | 'log'): string {
  return `${String(number).padStart(6, '0')}.${extension}`
}

export function parseManifest(file: Buffer): Manifest {
  let logNumber: number | undefined
  let lastSequence = 0
  /** By level and number: a table that moves down is deleted from one level and added to the next. */
  const tables = new Map<string, TableEntry>()
  for (const record of readLog(file)) {
    const edit = new Cursor(record)
    while (!edit.isAtEnd) {
      const tag = edit.varint()
      if (tag === tags.comparator) edit.bytes()
      else if (tag === tags.logNumber) logNumber = edit.varint()
      else if (tag === tags.lastSequence) lastSequence = edit.varint()
      else if (tag === tags.nextFileNumber || tag === tags.previousLogNumber) edit.varint()
      else if (tag === tags.deletedFile) tables.delete(`${edit.varint()} ${edit.varint()}`)
      else if (tag === tags.compactPointer) {
        edit.varint()
        edit.bytes()
      } else if (tag === tags.newFile) {
        const [level, number, sizeBytes] = [edit.varint(), edit.varint(), edit.varint()]
        const [smallest] = [edit.bytes(), edit.bytes()]
        // A key ends with a byte for its kind and seven for its sequence number.
        const emptyKeySequence = smallest.length === 8 ? smallest.readUIntLE(1, 6) : 0
        const name = fileName(number, 'ldb')
        tables.set(`${level} ${number}`, { name, sizeBytes, emptyKeySequence })
      } else throw new Malformed(`has an entry of the unknown kind ${tag}`)
    }
  }
  if (logNumber === undefined) throw new Malformed('is cut short')
  return { logNumber, lastSequence, tables: [...tables.values()] }
}
