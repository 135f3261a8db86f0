// Agents are bundled without a type check, and a misplaced transition would silently never run.

const stateKeys = ['on', 'failed', 'otherwise', 'signals', 'timeout', 'timeoutMs']

interface Unchecked {
  start?: unknown
  states?: object | undefined
  always?: object | undefined
}

export function checkDefinition(role: 'initiator' | 'respondent', definition: Unchecked): void {
  const { start, states, always } = definition
  if (role === 'initiator' && typeof start !== 'function') {
    throw new TypeError('An initiator needs a function `start(talk, input)`.')
  }
  if (role === 'respondent' && (typeof start !== 'object' || start === null)) {
    throw new TypeError(
      "A respondent's `start` lists its opening performatives: `start: { request(talk, message) {} }`.",
    )
  }
  for (const [name, state] of Object.entries({ ...states, always })) {
    const stray = Object.keys(state ?? {}).find(key => !stateKeys.includes(key))
    if (stray === undefined) continue
    throw new TypeError(
      `The state "${name}" has "${stray}", but may have only: ${stateKeys.join(', ')}. A performative goes inside \`on\`.`,
    )
  }
}
