import { chunkBytes } from '../../../crypto/bundle.ts'
import type { Piece } from '../../../migration/receiver.ts'
import type { Event, Frame, Records } from './peer.ts'
import type { World } from './world.ts'

export interface Move {
  side: number
  event: Event
}

const deeds = {
  go: 'is asked to move the agent',
  goWithData: 'is asked to move the agent',
  silence: 'times out',
  sync: 'syncs its disk',
  crash: 'crashes and restarts',
  linkUp: 'sees the link come up',
  linkDown: 'sees the link go down',
}

const nameOf = (piece: Piece) => (typeof piece === 'number' ? `data${piece / chunkBytes}` : piece)

function describeFrame(frame: Frame) {
  switch (frame.port) {
    case 'requestToSend':
      return `requestToSend ${frame.id} for hop ${frame.hop}`
    case 'beginTransfer':
      return `beginTransfer ${frame.id} (${frame.refusal?.kind ?? 'accepted'})`
    case 'transferResource':
      return `transferResource ${frame.id} for ${frame.hash}`
    case 'transferData':
      return `transferData ${frame.id} for ${nameOf(frame.offset)}`
    case 'piece':
      return `${nameOf(frame.piece)} of transfer ${frame.id}`
    case 'endTransfer':
      return `endTransfer ${frame.id} (${frame.verdict.kind})`
    case 'settled':
      return `word that transfers below ${frame.settled.below} are settled, except [${frame.settled.except}]`
    case 'position':
      return `word that hop ${frame.position.hop} is at ${frame.position.peer}`
  }
}

function describeEvent(event: Event) {
  if (event.kind !== 'frame') return deeds[event.kind]
  return `${event.isClosed ? 'is closed to agents and ' : ''}gets ${describeFrame(event.frame)}`
}

function describeCopy({ copy }: Records) {
  if (!copy) return 'no copy'
  if (copy.isHeld) return `hop ${copy.hop} held`
  return `hop ${copy.hop} ${copy.transfer ? 'frozen' : 'runnable'}`
}

/** Replays the moves from the start, one line for each, and says where they lead. */
export function tell(world: World, moves: Move[]): string {
  let pair = world.start()
  const lines = moves.map(({ side, event }, at) => {
    const { peer, notes } = world.drive(pair[side], event)
    pair = world.step(pair, side, event)
    return `${String(at + 1).padStart(3)}. ${peer.name} ${[describeEvent(event), ...notes].join(', ')}.`
  })
  const ending = pair.map(
    ({ peer: { name, records, disk } }) =>
      `${name} has ${describeCopy(records)} (on disk: ${describeCopy(disk)}).`,
  )
  return [...lines, `Now ${ending.join(' ')}`].join('\n')
}
