import type { TurnInput } from '../../../agents/formats/turn.ts'

export function turnInput(changes: Partial<TurnInput> = {}): TurnInput {
  return {
    exportName: 'default',
    name: 'Census4@lab-1',
    processId: '4',
    epoch: 0,
    here: 'lab-2',
    peers: [
      { name: 'lab-1', reachable: false },
      { name: 'lab-2', reachable: true },
    ],
    counts: { ids: 0, children: 0, turns: 0 },
    now: 0,
    event: { kind: 'start', args: 'null' },
    ...changes,
  }
}
