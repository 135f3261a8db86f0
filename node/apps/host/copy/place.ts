// The two sides of a copy, as people write them.
import { AreError } from '../../../errors.ts'

export interface SharePlace {
  peer: string
  share: string
  path: string
}

/** A path on the asker's own machine, which only the peer's user may name. */
export interface LocalPlace {
  local: string
}

export type Place = SharePlace | LocalPlace

/** Undefined for a local path, which `C:\notes` and `./a:b` are. */
export function sharePlaceOf(text: string): SharePlace | undefined {
  const [, peer, rest = ''] = /^([^:/\\]+):(.*)$/s.exec(text) ?? []
  if (peer === undefined || (process.platform === 'win32' && /^.:[\\/]/.test(text)))
    return undefined
  const [share, ...path] = rest.split('/')
  if (share) return { peer, share, path: path.join('/') }
  const message = `${JSON.stringify(text)} names no share. Write PEER:SHARE/PATH, as in ${peer}:logs/app.log. \`are share\` there lists its shares.`
  throw new AreError('invalid', message)
}

/** Whether its spelling makes a target the folder to copy into: `backup/`, `.` or a share's top. */
export function meansInside(path: string): boolean {
  return (process.platform === 'win32' ? /(^|[\\/])\.{0,2}$/ : /(^|\/)\.{0,2}$/).test(path)
}
