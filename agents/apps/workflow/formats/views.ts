// What the workflow agents and the API show. A person is named as their peer is; times are ISO 8601.

export const priorities = ['urgent', 'high', 'normal', 'low', 'lowest'] as const
export type Priority = (typeof priorities)[number]

/** `rejected`: an approval with no task before it was refused. */
export type InstanceStatus = 'active' | 'complete' | 'cancelled' | 'rejected'
/** `skipped`: the process ended without it. */
export type TaskStatus = 'wait' | 'ready' | 'complete' | 'skipped'
export type Verdict = 'done' | 'approve' | 'reject'

export interface TaskOutline {
  task: string
  role: string
  kind: 'work' | 'approval'
  /** Whether it needs every holder of the role, or any one. */
  everyone: boolean
  room: string
  /** Any one of these sets of deliverables lets it begin. */
  requires: string[][]
  provides: string[]
  /** The tasks that must be complete first. */
  after: string[]
  applications: string[]
}

/** `or`: the task can also begin without this deliverable. No `deliverable`: a bare `precede`. */
export interface Edge {
  from: string
  to: string
  deliverable?: string
  join: 'and' | 'or'
}

export interface Finality {
  /** False while an answer that the state rests on can still be voided. */
  final: boolean
  /** Whose peers have to hear of the answers before they are final. */
  finalAfter: string[]
}

export interface RoleView {
  process: string
  role: string
  people: string[]
  /** Those that the definition names, and that are not members yet. */
  unknown: string[]
}

/** A role of a running process that gets other holders. */
export interface RoleChange {
  instance: string
  title: string
  role: string
  from: string[]
  to: string[]
}

export interface DefinitionView {
  process: string
  version: number
  definedAt: string
  roles: string[]
  /** Who holds each role in the processes that start from now on. */
  holders: RoleView[]
  /** The deliverables that whoever starts it gives. */
  inputs: string[]
  tasks: TaskOutline[]
  edges: Edge[]
}

export interface VersionView {
  deliverable: string
  version: number
  /** A file name that is safe on every system. */
  name: string
  sizeBytes: number
  /** SHA-256, in hexadecimal. */
  hash: string
  /** Absent if it was given at the start. */
  task?: string
  by: string
  at: string
  /** What was said when it was handed in. */
  comment?: string
  /** False once the work that made it has been sent back, or if it is void. */
  current: boolean
  /** Why the answer that it came with did not count. */
  void?: string
  /** Whether this peer has the file yet. */
  here: boolean
}

/** One signed answer to a work item. */
export interface AnswerView {
  verdict: Verdict
  by: string
  /** The signer's peer key. */
  key: string
  /** Whom the signer stood in for. */
  for?: string
  at: string
  round: number
  saw: { deliverable: string; version: number; hash: string }[]
  comment?: string
  /** False while it can still be voided. */
  final: boolean
}

export interface TaskView extends TaskOutline {
  status: TaskStatus
  /** 1, and one more each time that it is sent back or voided. */
  round: number
  /** The role's holders now. */
  people: string[]
  /** Who has yet to answer. */
  awaited: {
    person: string
    standIn?: string
    present: boolean
    /** Their peer has signed for the work item. */
    reached: boolean
  }[]
  /** Those of this round. */
  answers: AnswerView[]
  sentBack?: SentBack
  due?: string
  openIssues: number
}

export interface SentBack {
  by: string
  /** The task that was rejected. */
  from: string
  reason: string
  at: string
}

export interface InstanceSummary extends Finality {
  /** Such as `p3fa9c1d2e4b5`. */
  instance: string
  title: string
  process: string
  status: InstanceStatus
  startedBy: string
  startedAt: string
  endedAt?: string
  priority: Priority
  due?: string
  progress: { complete: number; tasks: number }
  waitingFor: string[]
}

export interface HistoryLine {
  at: string
  by: string
  /** A sentence that begins with the person's name. */
  text: string
  /** Why a signed act did not count, such as an approval of a version that had been replaced. */
  void?: string
  /** An answer that counts, and can still be voided. */
  provisional?: true
}

export interface InstanceView extends InstanceSummary {
  /** Each comes after all that it depends on. */
  tasks: TaskView[]
  edges: Edge[]
  /** `actorAt` is where this peer last knew the role's actor agent to be. */
  roles: { role: string; people: string[]; actor?: string; actorAt?: string }[]
  standIns: { for: string; by: string }[]
  /** Every version, the oldest first. */
  deliverables: VersionView[]
  history: HistoryLine[]
  /** The participants who are not known to have all that this peer has. */
  behind: string[]
  /** Whether this peer started it, and so may cancel it. */
  mine: boolean
}

export interface AgendaItem {
  /** Such as `w3fa9c1d2e4b5`. It changes with the round and with the versions in `inputs`. */
  item: string
  kind: 'work' | 'approval' | 'informal'
  /** The task's name, or an informal task's text. */
  task: string
  status: 'ready' | 'wait'
  room: string
  priority: Priority
  due?: string
  overdue: boolean
  /** What this person has chosen, in place of what the process says. */
  plan: { priority?: Priority; due?: string }
  /** These five are absent for an informal task. */
  instance?: string
  title?: string
  process?: string
  role?: string
  round?: number
  /** Whom this person stands in for. */
  for?: string
  inputs: VersionView[]
  /** What the task gave before it was sent back. */
  returned: VersionView[]
  /** `done` needs a file for each. */
  provides: string[]
  /** `configured`: the profile has a tool for it. */
  tools: { application: string; configured: boolean }[]
  sentBack?: SentBack
  /** The tasks that a rejection can send work back to. Without a choice, the definition decides. */
  backTo: string[]
}

/** Something that a person is told without looking. */
export interface Alert {
  /** It is the same for as long as the alert holds. */
  id: string
  kind: 'arrived' | 'due-soon' | 'overdue' | 'void' | 'test'
  /** One line, which begins with fixed words and so cannot pass for an option. */
  text: string
  task?: string
  item?: string
  instance?: string
  title?: string
  due?: string
}

export interface AgendaView {
  person: string
  /** What is ready first, then by priority, then by due date. */
  items: AgendaItem[]
  /** Every room of a process that is running, and `Personal` for informal tasks. */
  rooms: { room: string; ready: number; waiting: number }[]
  /** This person's own acts that were lately found void, then what others did, the newest first. */
  notices: (HistoryLine & { instance: string; title: string })[]
  /** This person's answers that are not final yet. */
  provisional: (HistoryLine & Finality & { instance: string; title: string })[]
  alerts: Alert[]
}

export interface Explanation {
  task: string
  /** Each is a list of sentences. */
  why: string[]
  needs: string[]
  follows: string[]
}

export const noteKinds = ['issue', 'position', 'argument', 'decision'] as const
export type NoteKind = (typeof noteKinds)[number]

/** An issue has positions. A position has arguments, and the decision that chose it. */
export interface NoteView {
  note: string
  kind: NoteKind
  task: string
  text: string
  by: string
  at: string
  stance?: 'for' | 'against'
  /** Of an issue: the position that is chosen, and whether this person may choose. */
  decided?: string
  mayDecide?: boolean
  /** Of a decision: another one stands in its place. */
  superseded?: boolean
  replies: NoteView[]
}

export interface Tool {
  /** A program's name or absolute path. No shell reads it. */
  command: string
  /** The files to open follow these. */
  args: string[]
}

export interface ProfileView {
  person: string
  key: string
  fullName?: string
  skills: string[]
  tools: ({ application: string } & Tool)[]
}

export interface PersonView {
  person: string
  key: string
  present: boolean
  /** In this peer's definitions, and in the running processes that it takes part in. */
  roles: string[]
  holds: { role: string; process: string }[]
  /** The first of `standIns`. */
  standIn?: string
  /** Those in force: the titles of the running processes, and whether in those that start here. */
  standIns: { by: string; running: string[]; inNew: boolean }[]
}
