// An address only ever chooses what is shown. It never starts anything, since any site can link to it.
import { Observable } from './observable.ts'

export interface Route {
  page: string
  /** What the page is to show, such as an agent's name. */
  subject: string
}

export const route = new Observable(readRoute())
addEventListener('hashchange', () => route.set(readRoute()))

export function linkTo(page: string, subject: string | number = ''): string {
  const encoded = encodeURIComponent(subject).replaceAll('%40', '@')
  return subject === '' ? `#/${page}` : `#/${page}/${encoded}`
}

function readRoute(): Route {
  const [, page = '', subject = ''] = /^#\/([^/]*)\/?(.*)$/.exec(location.hash) ?? []
  try {
    return { page, subject: decodeURIComponent(subject) }
  } catch {
    return { page, subject }
  }
}
