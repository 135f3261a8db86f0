import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { AgendaPage, WorkDot } from './agenda.tsx'
import { ProcessesPage } from './processes.tsx'
import { RoomsPage } from './rooms.tsx'
import './workflow.css'
import './process.css'

export const workflowPages: AppPages = {
  pages: [
    { path: 'rooms', title: 'Rooms', View: RoomsPage },
    { path: 'agenda', title: 'Agenda', View: AgendaPage, Mark: WorkDot },
    { path: 'processes', title: 'Processes', View: ProcessesPage },
  ],
}
