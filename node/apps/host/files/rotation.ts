// Which file a cursor goes on in, once its log may have been rotated.

import { parse } from 'node:path'
import type { Cursor } from '../../../../agents/apps/host/sdk/files.ts'
import { fileLimits } from '../limits.ts'
import { type Confinement, modifiedAtOf, type Opened, sizeOf } from './confinement.ts'
import { fits, inodeOf } from './cursor.ts'
import { entriesOf } from './listing.ts'
import type { Place } from './split-lines.ts'

export interface Source {
  name: string
  file: Opened
  place: Place
  /** The file to go on in after this one. Absent for the newest that has any content. */
  next?: Opened | undefined
  gap?: boolean
}

interface Sibling {
  name: string
  inode: string
  sizeBytes: number
  modifiedAt: number
  fits: boolean
}

export const fileStart: Place = { offset: 0, line: 1 }

/** `live` is the file that has the log's name now. Between a rename and a create there is none. */
export async function resume(
  share: Confinement,
  names: string[],
  live: Opened | undefined,
  cursor: Cursor,
): Promise<Source | undefined> {
  const name = names.at(-1) ?? ''
  const folder = names.slice(0, -1)
  // A cursor from an empty file fits every file, and has only its time to go by.
  const isBlank = cursor.head === 0
  const onLive = !isBlank && live && (await fits(live, cursor)) && live
  if (onLive && inodeOf(onLive) === cursor.inode) return { name, file: onLive, place: cursor }

  const siblings = await siblingsOf(share, folder, name, cursor)
  const fitting = isBlank ? [] : siblings.filter(sibling => sibling.fits)
  const renamed = fitting.find(sibling => sibling.inode === cursor.inode)
  if (onLive && !renamed) return { name, file: onLive, place: cursor }

  const known = renamed ?? fitting.findLast(sibling => sibling.name.startsWith(parse(name).name))
  const isMissed = (sibling: Sibling): boolean =>
    sibling.modifiedAt > cursor.modifiedAt &&
    (isNumbered(name, sibling.name) || (isBlank && sibling.inode === cursor.inode))
  const rotated = known ?? siblings.find(isMissed)
  const start = known ? { place: cursor } : { place: fileStart, gap: !isBlank }
  if (!rotated) return live && { name, file: live, ...start }

  const later = siblings
    .slice(siblings.indexOf(rotated) + 1)
    .find(sibling => shapeOf(name, sibling.name) === shapeOf(name, rotated.name))
  const reopen = async (sibling: Sibling): Promise<Opened> => {
    const file = await share.open([...folder, sibling.name])
    if (file && inodeOf(file) === sibling.inode) return file
    throw new RotatedMeanwhile()
  }
  const file = await reopen(rotated)
  if (live && inodeOf(live) === rotated.inode) throw new RotatedMeanwhile()
  // Until the new file has content, the writer may still be adding to the renamed one.
  const next = later ? await reopen(later) : live && sizeOf(live) > 0 ? live : undefined
  return { name: rotated.name, file, next, ...start }
}

/** The files changed under the call. The same cursor is good for another try. */
export class RotatedMeanwhile extends Error {}

/** The folder's other files that have content, the oldest first. */
async function siblingsOf(
  share: Confinement,
  folder: string[],
  name: string,
  cursor: Cursor,
): Promise<Sibling[]> {
  const stem = parse(name).name
  const alike: string[] = []
  const others: string[] = []
  await share.peek(folder, async opened => {
    if (!opened.stats.isDirectory()) return
    for await (const entry of entriesOf(opened)) {
      if (!entry.isFile() || entry.name === name) continue
      const group = entry.name.startsWith(stem) ? alike : others
      if (group.length < fileLimits.rotatedFiles) group.push(entry.name)
    }
  })
  const siblings: Sibling[] = []
  for (const name of [...alike, ...others].slice(0, fileLimits.rotatedFiles)) {
    const sibling = await share.peek([...folder, name], async file => ({
      name,
      inode: inodeOf(file),
      sizeBytes: file.stats.isFile() ? sizeOf(file) : 0,
      modifiedAt: modifiedAtOf(file),
      fits: file.stats.isFile() && (await fits(file, cursor)),
    }))
    if (sibling && sibling.sizeBytes > 0) siblings.push(sibling)
  }
  return siblings.sort(byAge)
}

/** Where the clock cannot tell: `.2` is older than `.1`, and a date is older than a later one. */
function byAge(one: Sibling, other: Sibling): number {
  const byName = one.name.localeCompare(other.name, 'en', { numeric: true })
  return one.modifiedAt - other.modifiedAt || (/\.\d{1,3}$/.test(one.name) ? -byName : byName)
}

/** `app.log.1` and `app.log-20240131`, but not `app.log.2.gz`. */
function isNumbered(log: string, name: string): boolean {
  return name.startsWith(log) && /^[._-]\d[\d._-]*$/.test(name.slice(log.length))
}

/** The generations of a log differ only in the digits that rotation has added to its name. */
function shapeOf(log: string, name: string): string {
  const stem = [log, parse(log).name].find(start => name.startsWith(start))
  return stem ? `${stem}/${name.slice(stem.length).replace(/\d+/g, '#')}` : name
}
