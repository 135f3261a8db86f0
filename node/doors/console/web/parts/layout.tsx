import type { ComponentChildren, VNode } from 'preact'
import { CutText } from './cut.tsx'

interface Titled {
  title: ComponentChildren
  /** Stands at the other end of the title's line. */
  aside?: ComponentChildren
  children?: ComponentChildren
}

export function Heading({ title, aside, children }: Titled): VNode {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        {children && <p class="muted">{children}</p>}
      </div>
      {aside && <div class="row">{aside}</div>}
    </header>
  )
}

export function Card({ title, aside, children }: Titled): VNode {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  )
}

/** Leaves out the facts that have no value. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(facts).filter(([, value]) => value || value === 0)
  return (
    <dl class="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

const shownChars = 20_000

/** Text as it is, and anything else as indented JSON. */
export function Value({ value }: { value: unknown }): VNode {
  const text = typeof value === 'string' ? value : (JSON.stringify(value, undefined, 2) ?? 'null')
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <pre tabIndex={0}>
      <CutText text={text} chars={shownChars} />
    </pre>
  )
}
