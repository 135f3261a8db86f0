// How an application adds to the console. Its `pages/index.ts` also imports its styles.
import type { ComponentType } from 'preact'
import type { OutputOf } from './peer/api.ts'
import type { Controls } from './screen-words.ts'

export interface Page {
  /** It is at `#/<path>` and `#/<path>/<subject>`. */
  path: string
  title: string
  View: ComponentType<{ subject: string }>
  /** Stands beside its title in the menu, and is mounted whichever page is open. */
  Mark?: ComponentType
}

export interface AppPages {
  /** Its entry in the menu, which applications with the same word share. */
  section: string
  pages: Page[]
  /** A hook. A section that this peer does not use stands under "More". */
  useIsUsed?(): boolean
  /** How to begin with it, for the first page of an empty peer. `path` is by default its first page's. */
  firstStep?: { title: string; text: string; path?: string }
  /** What messages are to say in the place of its commands and flags. */
  controls?: Controls
  /** Stands on the members' page, for what it lets them do. */
  AccessCard?: ComponentType
  /** What it adds to "This peer" on the first page. */
  facts?(status: OutputOf<'status'>): Record<string, string>
}
