import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { AgendaPage, WorkDot } from './agenda.tsx'
import { DefinitionsPage } from './definitions.tsx'
import { ProcessesPage } from './processes.tsx'
import { RoomsPage } from './rooms.tsx'
import './workflow.css'
import './process.css'

export const workflowPages: AppPages = {
  section: 'Work',
  useIsUsed() {
    const agenda = useAnswer('agenda', {}, ['workflow']).value
    const processes = useAnswer('workflow-list', {}, ['workflow']).value
    return Boolean(agenda?.items.length || processes?.length)
  },
  firstStep: {
    title: 'Work with a team',
    text: 'Define a process, and its tasks and approvals find their people.',
  },
  pages: [
    { path: 'rooms', title: 'Rooms', View: RoomsPage },
    { path: 'agenda', title: 'Agenda', View: AgendaPage, Mark: WorkDot },
    { path: 'processes', title: 'Processes', View: ProcessesPage },
    { path: 'definitions', title: 'Definitions', View: DefinitionsPage },
  ],
  controls: {
    agenda: { text: 'the Agenda', href: linkTo('agenda') },
    'agenda explain': { text: '“Explain”' },
    profile: { text: 'the Profile card', href: linkTo('agenda') },
    'workflow assign': { text: 'the Definitions page', href: linkTo('definitions') },
    'workflow people': { text: 'the People table', href: linkTo('rooms') },
    'workflow status': { text: 'the Processes page', href: linkTo('processes') },
  },
}
