// How an application adds to the console. Its `pages/index.ts` also imports its styles.
import type { ComponentType } from 'preact'
import type { OutputOf } from './peer/api.ts'

export interface Page {
  /** It is at `#/<path>` and `#/<path>/<subject>`. */
  path: string
  title: string
  View: ComponentType<{ subject: string }>
  /** Stands beside its title in the menu. */
  Mark?: ComponentType
}

export interface AppPages {
  pages: Page[]
  /** What it adds to "This peer" on the network page. */
  facts?(status: OutputOf<'status'>): Record<string, string>
}
