import type { ComponentType } from 'preact'
import { MiningPage } from '../../../apps/mining/pages/index.tsx'
import { WarehousePage } from '../../../apps/packages/pages/index.tsx'
import { AgendaPage, WorkDot } from '../../../apps/workflow/pages/agenda.tsx'
import { ProcessesPage } from '../../../apps/workflow/pages/processes.tsx'
import { RoomsPage } from '../../../apps/workflow/pages/rooms.tsx'
import { AgentsPage } from './pages/agents/index.tsx'
import { MembersPage } from './pages/members/index.tsx'
import { NetworkPage } from './pages/network.tsx'
import { RecordingDot, SnifferPage } from './pages/sniffer/index.tsx'

export interface Page {
  /** It is at `#/<path>` and `#/<path>/<subject>`. */
  path: string
  title: string
  View: ComponentType<{ subject: string }>
  /** Stands beside its title in the menu. */
  Mark?: ComponentType
}

/** In the order of the menu. A new page needs one line here. */
export const pages: Page[] = [
  { path: 'network', title: 'Network', View: NetworkPage },
  { path: 'agents', title: 'Agents', View: AgentsPage },
  { path: 'sniffer', title: 'Sniffer', View: SnifferPage, Mark: RecordingDot },
  { path: 'warehouse', title: 'Warehouse', View: WarehousePage },
  { path: 'mining', title: 'Mining', View: MiningPage },
  { path: 'rooms', title: 'Rooms', View: RoomsPage },
  { path: 'agenda', title: 'Agenda', View: AgendaPage, Mark: WorkDot },
  { path: 'processes', title: 'Processes', View: ProcessesPage },
  { path: 'members', title: 'Members', View: MembersPage },
]
