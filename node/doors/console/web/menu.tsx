import type { VNode } from 'preact'
import type { Page } from './app-pages.ts'
import { groups } from './pages.ts'
import { linkTo } from './route.ts'

interface Section {
  title: string
  pages: Page[]
}

type Props = { current: Page | undefined }

const sections: Section[] = [...new Set(groups.map(group => group.section))].map(title => ({
  title,
  pages: groups.flatMap(group => (group.section === title ? group.pages : [])),
}))

const sectionOf = (page: Page | undefined): Section | undefined =>
  sections.find(({ pages }) => page && pages.includes(page))

export function Menu({ current }: Props): VNode {
  // The list never changes, so the hooks run in the same order each time.
  const used = groups.filter(group => group.useIsUsed?.() ?? true).map(group => group.section)
  const open = sectionOf(current)
  const shown = sections.filter(section => section === open || used.includes(section.title))
  const others = sections.filter(section => !shown.includes(section))
  const linkOf = ({ title, pages }: Section): VNode => (
    <a key={title} href={linkTo(pages[0]?.path ?? '')} aria-current={title === open?.title}>
      {title}
      {pages.map(({ path, Mark }) => Mark && <Mark key={path} />)}
    </a>
  )
  return (
    <nav class="menu" aria-label="Sections">
      {shown.map(linkOf)}
      {others.length > 0 && (
        <details key={current?.path}>
          <summary>More</summary>
          <div>{others.map(linkOf)}</div>
        </details>
      )}
    </nav>
  )
}

/** The pages of the open section, if it has several. */
export function Tabs({ current }: Props): VNode | null {
  const section = sectionOf(current)
  if (!section || section.pages.length === 1) return null
  return (
    <nav class="tabs" aria-label={`Pages of ${section.title}`}>
      {section.pages.map(page => (
        <a key={page.path} href={linkTo(page.path)} aria-current={page === current && 'page'}>
          {page.title}
        </a>
      ))}
    </nav>
  )
}
