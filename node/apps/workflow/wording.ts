// What the command line and the console say alike about processes.
import type {
  AgendaItem,
  AgendaView,
  AnswerView,
  DefinitionView,
  Finality,
  InstanceStatus,
  PersonView,
  RoleChange,
  SentBack,
  TaskView,
  Verdict,
} from '../../../agents/apps/workflow/formats/views.ts'

const pastOf: Record<Verdict, string> = { done: 'Done', approve: 'Approved', reject: 'Rejected' }

/** In this machine's zone, as due dates are typed. */
export function localTime(time: string | undefined): string {
  return time ? new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' }) : ''
}

export function statusText({ status, final }: Finality & { status: InstanceStatus }): string {
  return final ? status : `${status} (provisional)`
}

export function provisionalText({ finalAfter }: Finality): string {
  const names = new Intl.ListFormat('en-GB').format(finalAfter)
  return `It is provisional until ${names} ${finalAfter.length > 1 ? 'have' : 'has'} heard of it.`
}

export function changeText({ title, role, from, to }: RoleChange): string {
  return `${title}: ${role} goes from ${from.join(', ') || 'nobody'} to ${to.join(', ') || 'nobody'}`
}

export function holdsText({ holds }: PersonView): string {
  return holds.map(({ role, process }) => `${role} (${process})`).join(', ')
}

export function standInsText({ standIns }: PersonView): string {
  const each = standIns.map(({ by, running, inNew }) => {
    return `${by} (${[...running, ...(inNew ? ['new work'] : [])].join(', ')})`
  })
  return each.join(', ')
}

export function standInText(named: { for: string; by: string | null; where: string }): string {
  const where = named.where === 'here' ? ', in the processes that you start' : ''
  return `${named.by ?? 'Nobody'} stands in for ${named.for}${where}.`
}

export function awaitedText(awaited: TaskView['awaited'][number]): string {
  const { person, standIn, present } = awaited
  const remark = present ? '' : ' (away)'
  return `${standIn ? `${standIn} in place of ${person}` : person}${remark}`
}

export function answerText(answer: AnswerView): string {
  return `${pastOf[answer.verdict]} by ${answer.by}${answer.for ? ` for ${answer.for}` : ''}${answer.final ? '' : ' (provisional)'}`
}

/** Who has answered a task and who has yet to, or else who will get it. */
export function standingText({ status, awaited, answers, people, role }: TaskView): string {
  const parts = answers.map(answerText)
  if (status === 'ready' && awaited.length > 0)
    parts.push(`Waits for ${awaited.map(awaitedText).join(', ')}`)
  return parts.join('. ') || people.join(', ') || `No one is ${role}`
}

/** A task that names no role has one of its own name, which needs no holder. */
export function fallsToStarter(role: string, { tasks }: DefinitionView): boolean {
  return tasks.some(({ task }) => task === role)
}

export function sentBackText({ by, from, reason }: SentBack): string {
  return `Sent back by ${by} from "${from}": ${reason}`
}

export function originText({ title, role, round = 1, for: absent }: AgendaItem): string {
  if (title === undefined) return 'Your own task'
  return `${title}, as ${role}${absent ? ` for ${absent}` : ''}${round > 1 ? `, round ${round}` : ''}`
}

/** What a person has signed in vain. */
export function voidTexts({ person, notices }: AgendaView): string[] {
  return notices
    .filter(notice => notice.by === person && notice.void)
    .map(notice => `In ${notice.title}, this did not count: "${notice.text}" ${notice.void}`)
}

export interface Outcome extends Finality {
  task: string
  status?: InstanceStatus | undefined
  away: string[]
}

export function outcomeText(verdict: Verdict, outcome: Outcome): string {
  const { task, status = 'active', final, away } = outcome
  const parts = [`${pastOf[verdict]}: ${task}.`]
  if (!final) parts.push(provisionalText(outcome))
  if (status !== 'active')
    parts.push(final ? `The process is ${status}.` : `If it stands, the process is ${status}.`)
  if (away.length > 0)
    parts.push(`It reaches ${away.join(', ')} once they are on together with a peer that has it.`)
  return parts.join(' ')
}
