import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { shortened } from '../../../../../agents/formats/shortened.ts'
import type { Hops } from '../peer/use-hops.ts'
import type { Tone } from './states.tsx'
import { type Point, Travellers } from './travellers.tsx'

export interface MapPeer {
  name: string
  /** How this peer reaches it. */
  link: 'self' | 'direct' | 'indirect' | 'none'
  tone: Tone
  /** Inside its circle, and under its name. */
  figure: string
  note: string
}

interface MapProps {
  /** This peer first. */
  peers: MapPeer[]
  hops: Hops
  height: number
}

/** With more, names show only under the pointer. */
const labelledPeers = 14

export function PeerMap({ peers, hops, height: fullHeight }: MapProps): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0))
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [])
  const height = Math.min(fullHeight, Math.max(width * 0.85, 260))
  const places = ringOf(peers, width, height)
  const here = places.get(peers[0]?.name ?? '')
  const isLabelled = peers.length <= labelledPeers
  const radius = isLabelled ? 24 : Math.max(3, Math.min(14, (0.9 * height) / peers.length))
  const labelChars = Math.max(10, Math.round(width / Math.max(peers.length, 3) / 9))
  return (
    <div class="map" ref={frame} data-live={hops.coverage !== undefined}>
      <svg width={width} height={height} role="img" aria-label="A map of the peers">
        {peers.slice(1).map(({ name, link }) => {
          const there = places.get(name)
          return (
            <line key={name} class={link} x1={here?.x} y1={here?.y} x2={there?.x} y2={there?.y} />
          )
        })}
        {peers.map(({ name, link, tone, figure, note }) => {
          const { x = 0, y = 0 } = places.get(name) ?? {}
          const labelY = y < height / 2 - 1 ? -radius - 26 : radius + 18
          return (
            <g key={name} class={`peer ${link} ${tone}`} transform={`translate(${x} ${y})`}>
              <title>{`${name}: ${note}`}</title>
              <circle r={radius} />
              {isLabelled && (
                <>
                  <text class="figure" y={5}>
                    {figure}
                  </text>
                  <text class="name" y={labelY}>
                    {shortened(name, labelChars)}
                  </text>
                  <text class="note" y={labelY + 16}>
                    {note}
                  </text>
                </>
              )}
            </g>
          )
        })}
        <Travellers
          hops={hops.recent}
          places={places}
          radius={radius}
          centre={{ x: width / 2, y: height / 2 }}
        />
      </svg>
    </div>
  )
}

/** An ellipse that fills the frame, with room for the labels. */
function ringOf(peers: MapPeer[], width: number, height: number): Map<string, Point> {
  const start = peers.length === 2 ? Math.PI : -Math.PI / 2
  const angles = peers.map((_, at) => start + (2 * Math.PI * at) / peers.length)
  const sines = angles.map(Math.sin)
  const [top, span] = [Math.min(...sines), Math.max(...sines) - Math.min(...sines)]
  const reach = peers.length === 1 ? 0 : Math.min(width / 2 - 56, height * 0.8)
  return new Map(
    peers.map(({ name }, at) => {
      const angle = angles[at] ?? 0
      const share = span < 0.01 ? 0.5 : (Math.sin(angle) - top) / span
      return [name, { x: width / 2 + reach * Math.cos(angle), y: 66 + share * (height - 132) }]
    }),
  )
}
