import { fileURLToPath } from 'node:url'
import type { Lab, PeerProcess } from '../end-to-end/processes.ts'

/** Three members. `a` founded the network. */
export interface Stage {
  lab: Lab
  a: PeerProcess
  b: PeerProcess
  c: PeerProcess
}

export interface WritingStage extends Stage {
  /** Loses the chosen migration frames of an agent's next move. Resolves once one is lost. */
  stall(agent: string, isLost: (body: any) => boolean): Promise<void>
}

/**
 * One release leaves something in its homes, and a later one carries it on. Write with commands
 * or API calls, which every release keeps. `carryOn` must go on passing for the fixtures that are kept,
 * so add a story rather than change one.
 */
export interface Story<Notes = any> {
  /** The first release that can write it. */
  since: string
  /** All three are up. What it returns is kept as JSON. */
  write(stage: WritingStage): Promise<Notes>
  /** Then `c` is stopped. */
  whileCIsOff?(stage: Stage, notes: Notes): Promise<unknown>
  /** The present release has opened all three homes, and by their clocks an hour has passed. */
  carryOn(stage: Stage, notes: Notes): Promise<void>
}

export const agentFile = (name: string): string =>
  fileURLToPath(new URL(`agents/${name}.ts`, import.meta.url))

/** Launches one of `agents/`, and returns its full name. */
export async function run(peer: PeerProcess, file: string, ...flags: string[]): Promise<string> {
  return (await peer.json('run', agentFile(file), ...flags)).agent
}

/** Waits for the reply, and returns its content. */
export async function order(peer: PeerProcess, agent: string, content: unknown): Promise<any> {
  return (await peer.json('send', agent, '--content', JSON.stringify(content), '--wait')).content
}
