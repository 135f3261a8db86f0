import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  tacl: ['JSON: {reply, bindings: [{variable: text}]}'],
  'workflow define': ['JSON: {definitions, roles: [{process, role, people}], changes}'],
  'workflow definitions': [
    'JSON: [{process, version, definedAt, roles, holders, tasks}]',
    'JSON with PROCESS: {process, source}',
  ],
  'workflow undefine': ['Its running processes go on.', 'JSON: {process}'],
  'workflow assign': [
    'JSON: {process, role, people, changes: [{instance, title, role, from, to}]}',
  ],
  'workflow people': ['JSON: [{person, key, present, roles, holds, standIn?, standIns}]'],
  'workflow stand-in': ['JSON: {for, by}'],
  'workflow start': ['JSON: as `are workflow status INSTANCE`'],
  'workflow status': [
    'JSON: [{instance, title, process, status, final, finalAfter, progress, waitingFor, ...}]',
    'JSON with INSTANCE: one of those, with {tasks, edges, roles, deliverables, history, ...}',
  ],
  'workflow history': ['JSON: [{at, by, text, void?, provisional?}]'],
  'workflow explain': ['JSON: {task, why, needs, follows}'],
  'workflow files': ['JSON: [{deliverable, version, name, hash, by, current, void?, here, ...}]'],
  'workflow get': [
    'If its name is taken, it is saved under a longer one.',
    'JSON: a row of `are workflow files`, with `path`',
  ],
  'workflow cancel': ['JSON: as `are workflow status INSTANCE`'],
  'workflow finalize': [
    'A rejection that they have signed meanwhile is then void.',
    'JSON: as `are workflow status INSTANCE`',
  ],
  'workflow forget': ['JSON: {instance}'],
  'workflow issues': ['JSON: [{note, kind, task, text, by, at, decided?, replies}]'],
  'workflow issue': ['JSON: {note}'],
  'workflow position': ['JSON: {note}'],
  'workflow argue': ['JSON: {note}'],
  'workflow decide': ['JSON: {note}'],
  agenda: [
    "An item is an id from this list, or a task's name.",
    'JSON: {person, items: [{item, kind, task, status, inputs, ...}], rooms, notices, provisional, alerts}',
  ],
  'agenda explain': ['JSON: as `workflow explain`'],
  'agenda get': ['JSON: a list, each as `workflow get`'],
  'agenda open': ['JSON: {application, command, files}'],
  'agenda add': ['JSON: {item}'],
  'agenda plan': ['JSON: the item'],
  done: [
    'Without a file it takes what you saved in the tool.',
    'JSON: {item, task, instance?, status?, final, finalAfter, behind, away}',
  ],
  approve: ['JSON: {item, task, instance?, status?, final, finalAfter, behind, away}'],
  reject: [
    'A bare number means a mining request.',
    'JSON: {item, task, instance?, status?, final, finalAfter, behind, away}',
  ],
  profile: ['JSON: {person, key, fullName?, skills, tools}'],
  'profile notify': ['JSON: {notifier?: {command, args, failure?}}'],
  'profile tool': ['JSON: {person, key, fullName?, skills, tools}'],
  workflow: [
    "An instance is a running process's id, the start of one, or its title. A person is named as their peer is. A due date is a day such as 2030-05-06, or an ISO 8601 time. Times are shown in the local zone.",
  ],
}
