import { linkTo } from '../route.ts'
import type { Control, Controls } from '../screen-words.ts'

const agentsPage = { text: 'the Agents page', href: linkTo('agents') }
const membersPage = { text: 'the Members page', href: linkTo('members') }

const ofAgent =
  (text: string) =>
  ([agent]: string[]): Control => ({
    text,
    href: agent?.includes('@') ? linkTo('agents', agent) : undefined,
  })

/** The console has no control for most of their flags. */
const unlessFlagged = (control: Control) => (words: string[]) =>
  words.some(word => word.startsWith('--')) ? undefined : control

const needingAttention = linkTo('agents', '', { show: 'attention' })

export const shellControls: Controls = {
  agents: agentsPage,
  where: agentsPage,
  peers: membersPage,
  invite: unlessFlagged({ ...membersPage, text: '“Make a token”' }),
  promote: { ...membersPage, text: '“Promote”' },
  revoke: { ...membersPage, text: '“Revoke”' },
  notices: { text: 'the Overview', href: linkTo('network') },
  result: ofAgent('its page'),
  logs: ofAgent('its log'),
  inspect: ofAgent('its page'),
  checkpoints: ofAgent('its page'),
  kill: ofAgent('“Kill”'),
  move: ofAgent('“Move to”'),
  resume: ofAgent('“Resume”'),
  retry: ofAgent('“Try again”'),
  recover: ofAgent('“Recover”'),
  trust: ofAgent('“Clear its route”'),
  'kill --lost': { text: '“Kill”', href: needingAttention },
  'recover --lost': { text: '“Recover”', href: needingAttention },
}
