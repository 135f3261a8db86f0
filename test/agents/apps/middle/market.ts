// The requesters, providers and matching relation of Bădică and Bădică (2008), as events for the
// middle agents' own `step`.
import {
  type Book,
  emptyBook,
  type MiddleEvent,
  type Step,
  step,
} from '../../../../agents/apps/middle/built-in/transitions.ts'
import type { MiddleRole } from '../../../../agents/apps/middle/formats/offers.ts'

const capability = 'work'
const upTo = (count: number) => Array.from({ length: count }, (_, at) => at)

/** With n requesters and n + 1 providers, requester i matches the two providers after i. */
export class Market {
  readonly requesters: number[]
  readonly providers: number[]
  readonly empty = emptyBook
  private readonly books = new Map<string, Book>([[JSON.stringify(emptyBook), emptyBook]])
  private readonly numbers = new Map<Book, number>([[emptyBook, 0]])
  private readonly turns = new Map<string, Step[]>()

  constructor(
    readonly role: MiddleRole,
    size: number,
    private readonly decide = step,
  ) {
    this.requesters = upTo(size)
    this.providers = upTo(size + 1)
  }

  matches(requester: number, provider: number): boolean {
    return [1, 2].some(ahead => (requester + ahead) % this.providers.length === provider)
  }

  numberOf(book: Book): number {
    return this.numbers.get(book)!
  }

  /** Every outcome of one turn. A `letter` is an event's kind and whom it concerns: `offer 2`. */
  turn(book: Book, letter: string): Step[] {
    const key = `${this.numberOf(book)} ${letter}`
    if (!this.turns.has(key)) this.turns.set(key, this.tryEachChoice(book, this.eventOf(letter)))
    return this.turns.get(key)!
  }

  private tryEachChoice(book: Book, event: MiddleEvent): Step[] {
    const steps: Step[] = []
    let choices = 1
    for (let choice = 0; choice < choices; choice++) {
      const pick = among => {
        choices = among.length
        return among[choice]
      }
      const next = this.decide(book, event, { role: this.role, pick })
      // A release ends a conversation of the middle agent itself, and sends nothing.
      const actions = next.actions.filter(({ kind }) => kind !== 'release')
      steps.push({ actions, book: this.intern(next.book) })
    }
    return steps
  }

  private eventOf(letter: string): MiddleEvent {
    const [kind, id] = letter.split(' ')
    const wanted = { capability, where: { serves: Number(id) } }
    switch (kind) {
      case 'offer': {
        const properties = { serves: this.requesters.filter(it => this.matches(it, Number(id))) }
        const terms = { capability, description: '', properties, lease: id }
        return { kind, listing: { ...terms, name: id, owner: id } }
      }
      case 'withdraw':
        return { kind, lease: id }
      case 'find':
        return { kind, id, wanted }
      case 'request':
        return { kind, request: { ...wanted, id, owner: id, chars: 1 } }
      default:
        return { kind, id } as MiddleEvent
    }
  }

  /** Offers and requests are sets in the paper, so their order makes no new state. */
  private intern({ listings, requests }: Book): Book {
    const book = {
      listings: listings.toSorted((one, other) => one.name.localeCompare(other.name)),
      requests: requests.toSorted((one, other) => one.id.localeCompare(other.id)),
    }
    const key = JSON.stringify(book)
    if (!this.books.has(key)) {
      this.books.set(key, book)
      this.numbers.set(book, this.numbers.size)
    }
    return this.books.get(key)!
  }
}

export function bitsOf<T>(list: T[], isSet: (item: T) => boolean): number {
  return list.reduce((bits, item, at) => (isSet(item) ? bits | (1 << at) : bits), 0)
}
