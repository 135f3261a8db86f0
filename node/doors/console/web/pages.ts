import { appPages } from '../../../apps/pages.ts'
import type { Page } from './app-pages.ts'
import { AgentsPage } from './pages/agents/index.tsx'
import { MembersPage } from './pages/members/index.tsx'
import { NetworkPage } from './pages/network.tsx'
import { RecordingDot, SnifferPage } from './pages/sniffer/index.tsx'

/** In the order of the menu. */
export const pages: Page[] = [
  { path: 'network', title: 'Network', View: NetworkPage },
  { path: 'agents', title: 'Agents', View: AgentsPage },
  { path: 'sniffer', title: 'Sniffer', View: SnifferPage, Mark: RecordingDot },
  ...appPages.flatMap(app => app.pages),
  { path: 'members', title: 'Members', View: MembersPage },
]
