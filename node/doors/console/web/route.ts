// An address only ever chooses what is shown. It never starts anything, since any site can link to it.
import { Observable, useObserved } from './observable.ts'

/** Filters and places. An empty one is absent. */
export type Params = Partial<Record<string, string>>

export interface Route {
  page: string
  /** What the page is to show, such as an agent's name. */
  subject: string
  params: Params
}

export const route = new Observable(readRoute())
addEventListener('hashchange', () => route.set(readRoute()))

export function linkTo(page: string, subject: string | number = '', params: Params = {}): string {
  const encoded = encodeURIComponent(subject).replaceAll('%40', '@')
  const given = Object.entries(params).filter((entry): entry is [string, string] => !!entry[1])
  const query = given.length > 0 ? `?${new URLSearchParams(given)}` : ''
  return (subject === '' ? `#/${page}` : `#/${page}/${encoded}`) + query
}

export function useParams(): Params {
  return useObserved(route).params
}

/** Changes the address in place. With `isStep`, Back returns to what it was before. */
export function setParams(changes: Params, { isStep = false } = {}): void {
  const { page, subject, params } = route.value
  const address = linkTo(page, subject, { ...params, ...changes })
  if (isStep && address !== location.hash) history.pushState(null, '', address)
  else history.replaceState(null, '', address)
  route.set(readRoute())
}

/** The offset of a paged list, kept in the address under that name. */
export function useOffset(name: string): [number, (offset: number) => void] {
  const given = useParams()[name] ?? ''
  const move = (offset: number): void =>
    setParams({ [name]: offset > 0 ? String(offset) : undefined }, { isStep: true })
  return [/^\d{1,9}$/.test(given) ? Number(given) : 0, move]
}

function readRoute(): Route {
  const [, page = '', subject = '', query = ''] =
    /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? []
  const params = Object.fromEntries(new URLSearchParams(query))
  try {
    return { page, subject: decodeURIComponent(subject), params }
  } catch {
    return { page, subject, params }
  }
}
