// ARE allows any performative, and JADE drops a message whose performative is not FIPA's.
import type { AclMessage } from '../../../../agents/apps/fipa/acl/message.ts'

const fipaPerformatives = new Set([
  ...['accept-proposal', 'agree', 'cancel', 'cfp', 'confirm', 'disconfirm', 'failure', 'inform'],
  ...['inform-if', 'inform-ref', 'not-understood', 'propagate', 'propose', 'proxy', 'query-if'],
  ...['query-ref', 'refuse', 'reject-proposal', 'request', 'request-when', 'request-whenever'],
  'subscribe',
])

/** Any other word goes as `inform`. */
const nearest = new Map([
  ['sorry', 'not-understood'],
  ['error', 'not-understood'],
  ['achieve', 'request'],
  ['ask-if', 'query-if'],
  ['ask-one', 'query-ref'],
  ['ask-all', 'query-ref'],
  ['deny', 'disconfirm'],
])

/** The user-defined parameter that carries the true word. */
const parameter = 'ARE-performative'

export function withFipaPerformative(message: AclMessage): AclMessage {
  const word = message.performative.toLowerCase()
  if (fipaPerformatives.has(word)) return { ...message, performative: word }
  const userDefined = { ...message.userDefined, [parameter]: message.performative }
  return { ...message, performative: nearest.get(word) ?? 'inform', userDefined }
}

export function withTruePerformative(message: AclMessage): AclMessage {
  const { [parameter]: performative, ...others } = message.userDefined ?? {}
  if (performative === undefined) return message
  const userDefined = Object.keys(others).length > 0 ? others : undefined
  return { ...message, performative, userDefined }
}
