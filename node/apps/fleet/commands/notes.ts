import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  run: [
    '--cron takes minute, hour, day, month and weekday, with seconds before them if there are six; or @hourly, @daily, @weekly, @monthly or @yearly.',
    'With --at, a row is {agent, peer, status, reason?}, where `peer` is the one that the agent was launched for.',
    "JSON with FILE --at PEER|all|all+guests: {agent?, group?, agents, guestsLeftOut?}: rows with `isNew`, and `agent` if one peer was named. With `--wait`, each has `result`'s fields in place of `status`; for one peer, as `result`",
    'JSON with FILE --cron EXPR: a schedule, with `replaced`',
  ],
  facts: ['JSON: [{peer, value} or {peer, error, waiting?}], with `host.system()` as the value'],
  each: [
    "Nested values become columns, as in: are each '(await host.system()).memory'",
    'JSON: as `are facts`, with the value of the expression',
  ],
  exec: [
    "There is no shell: for a pipe, run sh -c 'LINE'. It exits with 1 if a row is an error, or a command's status is not 0.",
    'JSON: as `are facts`, with {code, stdout, stderr} as the value',
  ],
  groups: ['JSON: [{group, everywhere, schedules, agents, waitingFor}]'],
  agents: [
    'JSON with --group NAME: rows, with the fields of `agents` and `pending?` and `refusal?`',
  ],
  events: ['JSON with --group NAME: a line for each: {id, agent, peer, value}'],
  upgrade: [
    'With --group it waits up to 10 s for the connected peers, and exits 1 if one refused. The order waits for the others.',
    'JSON with --group NAME FILE: {group, agents, schedules}; `status` is `done`, `waiting`, `refused` or `lost`',
  ],
  kill: [
    'JSON with --group NAME: {group, agents, schedules}; `status` is `done`, `waiting`, `refused` or `lost`',
  ],
  schedules: [
    "JSON: [{schedule, cron, tz, meaning, at?, group?, overlap, catchUpMs?, paused, nextAt?, skipped?, runs}]; `runs` has each peer's last row, with `launchedAt` and `endedAt?`",
  ],
  'schedules show': ['JSON: a schedule, with all its remembered `runs`, the newest first'],
  'schedules upgrade': ['JSON: a schedule'],
  'schedules pause': ['JSON: a schedule'],
  'schedules resume': ['JSON: a schedule'],
  'schedules trigger': ['JSON: {schedule, agents, skipped: [{peer, reason}]}'],
  'schedules remove': ['JSON: {schedule}'],
}
