import { appPages } from '../../../apps/pages.ts'
import type { AppPages, Page } from './app-pages.ts'
import { AgentsPage } from './pages/agents/index.tsx'
import { shellControls } from './pages/controls.ts'
import { MembersPage } from './pages/members/index.tsx'
import { OverviewPage } from './pages/overview/index.tsx'
import { RecordingDot, SnifferPage } from './pages/sniffer/index.tsx'
import { addControls } from './screen-words.ts'

/** In the order of the menu. */
export const groups: AppPages[] = [
  {
    section: 'Overview',
    pages: [{ path: 'network', title: 'Overview', View: OverviewPage }],
    controls: shellControls,
  },
  {
    section: 'Agents',
    pages: [
      { path: 'agents', title: 'Agents', View: AgentsPage },
      { path: 'sniffer', title: 'Sniffer', View: SnifferPage, Mark: RecordingDot },
    ],
  },
  ...appPages,
  { section: 'Members', pages: [{ path: 'members', title: 'Members', View: MembersPage }] },
]

export const pages: Page[] = groups.flatMap(group => group.pages)

for (const { controls = {} } of groups) addControls(controls)
