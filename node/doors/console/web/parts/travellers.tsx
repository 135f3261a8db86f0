// A hop takes milliseconds, so the map replays each agent's hops at a pace that the eye can follow.
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { localNameOf } from '../../../../../agents/formats/names.ts'
import type { Hops } from '../peer/use-hops.ts'

export interface Point {
  x: number
  y: number
}

type Hop = Hops['recent'][number]

const flightMs = 900
const restMs = 2500
const mostTravellers = 24
/** An agent that is further ahead of its dot has its older hops skipped. */
const mostBehind = 6

interface TravellersProps {
  hops: Hop[]
  places: Map<string, Point>
  radius: number
  centre: Point
}

export function Travellers({ hops, ...map }: TravellersProps): VNode[] {
  const [played, setPlayed] = useState(new Set<number>())
  const byAgent = new Map<string, Hop[]>()
  for (const hop of hops.filter(({ id }) => !played.has(id)))
    byAgent.set(hop.agent, [...(byAgent.get(hop.agent) ?? []), hop])

  function markPlayed(last: Hop): void {
    const isOver = ({ id, agent }: Hop): boolean => agent === last.agent && id <= last.id
    setPlayed(
      before => new Set(hops.filter(hop => before.has(hop.id) || isOver(hop)).map(({ id }) => id)),
    )
  }

  return [...byAgent]
    .slice(0, mostTravellers)
    .map(([agent, waiting]) => (
      <Traveller
        key={agent}
        {...map}
        hops={waiting}
        isNamed={byAgent.size === 1}
        onPlayed={markPlayed}
      />
    ))
}

interface TravellerProps extends TravellersProps {
  isNamed: boolean
  onPlayed(hop: Hop): void
}

function Traveller(props: TravellerProps): VNode {
  const dot = useRef<SVGGElement>(null)
  const latest = useRef(props)
  latest.current = props
  useLayoutEffect(() => {
    let isGone = false
    let flownId = 0
    const next = (): Hop | undefined =>
      latest.current.hops.slice(-mostBehind).find(({ id }) => id > flownId)
    async function play(): Promise<void> {
      for (let hop = next(); hop && dot.current && !isGone; hop = next()) {
        flownId = hop.id
        await fly(dot.current, hop, latest.current)
        for (let waited = 0; waited < restMs && !next(); waited += 100)
          await new Promise(resolve => setTimeout(resolve, 100))
        if (!isGone) latest.current.onPlayed(hop)
      }
    }
    void play()
    return () => {
      isGone = true
    }
  }, [])
  return (
    <g class="traveller" ref={dot}>
      <circle r={7} />
      {props.isNamed && <text y={-13}>{localNameOf(props.hops[0]?.agent ?? '')}</text>}
    </g>
  )
}

async function fly(dot: SVGGElement, hop: Hop, map: TravellersProps): Promise<void> {
  const { places, radius, centre } = map
  const [from, to] = [places.get(hop.from), places.get(hop.to)]
  if (!from || !to) return
  // It rests inside the ring, where it hides no peer's label.
  const at = ({ x, y }: Point): Keyframe => {
    const share = (radius + 30) / (Math.hypot(centre.x - x, centre.y - y) || 1)
    return {
      transform: `translate(${x + (centre.x - x) * share}px, ${y + (centre.y - y) * share}px)`,
    }
  }
  const isCalm = matchMedia('(prefers-reduced-motion: reduce)').matches
  const easing = isCalm ? 'steps(2, jump-none)' : 'ease-in-out'
  await dot.animate([at(from), at(to)], { duration: flightMs, easing, fill: 'forwards' }).finished
}
