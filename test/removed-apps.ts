// Releases' fixtures and the manual speak of every application. In a checkout from which one has
// been deleted, the shared checks excuse what is listed here as its own, and nothing else.
import { existsSync } from 'node:fs'

interface Owned {
  /** Lines of a fixture's `names.txt`. A flag that the docs give alone is `command --flag`. */
  names: RegExp
  /** Commands, as in `are kb`. */
  commands: string[]
  stories: string[]
  pages: string[]
}

const owned: Record<string, Owned> = {
  knowledge: {
    names:
      /^(agent QueryAgent|operation (kb|query)\b|export \S+ (AnswerBundle|KnowledgeQuery|dqlQuery|Services\.knowledge)\b)/,
    commands: ['kb', 'query'],
    stories: ['a knowledge base'],
    pages: ['docs/knowledge.md'],
  },
  workflow: {
    names:
      /^(agent (Communication|Personal|Remap|Storage|Support|Workflow)Agent|operation (agenda|profile|tacl|workflow)\b|command are reject --|command --(due|priority)$|route .*\/TACL\/)/,
    commands: ['agenda', 'approve', 'done', 'profile', 'tacl', 'workflow'],
    stories: [
      'what a peer was told in TACL',
      'a process with a deliverable, one approval given and one awaited',
      "a person's profile and informal task",
    ],
    pages: ['docs/workflow.md'],
  },
}

const removed = Object.entries(owned)
  .filter(([app]) => !existsSync(new URL(`../node/apps/${app}/app.ts`, import.meta.url)))
  .map(([, its]) => its)

/** A name is given as in `names.txt`. */
export const isRemovedName = (name: string): boolean =>
  removed.some(
    ({ names, commands }) =>
      names.test(name) || commands.some(word => `${name} `.startsWith(`command are ${word} `)),
  )

export const isRemovedStory = (story: string): boolean =>
  removed.some(({ stories }) => stories.includes(story))

export const isRemovedPage = (path: string): boolean =>
  removed.some(({ pages }) => pages.includes(path))
