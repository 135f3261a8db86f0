const peerName = '[A-Za-z0-9][A-Za-z0-9._-]{0,62}'

export const peerNamePattern = new RegExp(`^${peerName}$`)
/** What stands before the process ID: a class's name, or a name that the user chose. */
export const stemPattern = /^[\p{L}_$][\p{L}\p{N}_$-]{0,63}$/u
export const agentNamePattern = new RegExp(`^[\\p{L}_$][\\p{L}\\p{N}_$.-]{0,255}@${peerName}$`, 'u')

/** `Agent1` number 7 is `Agent1-7`, so that it never meets `Agent` number 17. */
export function agentName(stem: string, processId: string, home: string): string {
  return `${stem}${/\d$/.test(stem) ? '-' : ''}${processId}@${home}`
}

/** A recovered parent counts its children from an old copy, so its epoch is part of their IDs. */
export function childProcessId(parentId: string, child: number, parentEpoch: number): string {
  return `${parentId}.${child}${parentEpoch > 0 ? `r${parentEpoch}` : ''}`
}

export function homeOf(agent: string): string {
  return agent.slice(agent.lastIndexOf('@') + 1)
}

export function localNameOf(agent: string): string {
  return agent.slice(0, agent.lastIndexOf('@'))
}
