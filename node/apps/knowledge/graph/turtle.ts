import { EventEmitter } from 'node:events'
import { DataFactory, Lexer, Parser, type Quad, type Token } from 'n3'
import { AreError, messageOf } from '../../../errors.ts'
import { knowledgeLimits } from '../limits.ts'
import { absoluteIri, type Triple, termOf } from './terms.ts'

export interface TurtleOptions {
  /** Begins the label of each blank node, to keep those of different texts apart. */
  scope: string
  baseIri?: string | undefined
  hasVariables?: boolean
  onTriple(triple: Triple): void
  onPrefix?(prefix: string, iri: string): void
}

export class TurtleError extends Error {
  override readonly name = 'TurtleError'

  constructor(
    message: string,
    readonly line: number,
    readonly undefinedPrefix?: string,
  ) {
    super(message)
  }

  /** `place` is a file, or a part of a query. */
  in(place: string, advice: string): AreError {
    return new AreError('invalid', `${place}:${this.line}: ${this.message}. ${advice}`)
  }
}

const quotedTriples = new Set(['<<', '<<(', '{|', '~'])
/** The lexer that knows variables knows these too. */
const notation3 = new Set(['has', 'is', 'of', 'id', 'inverse', 'inversePredicate'])

/** Reads Turtle, of which N-Triples is a part. No piece may end between a CR and its LF. */
export function readTurtle(pieces: Iterable<string>, options: TurtleOptions): void {
  const { scope, baseIri, hasVariables = false, onTriple, onPrefix } = options
  let line = 1
  let unnamed = 0
  const factory = {
    ...DataFactory,
    blankNode: (label?: string) =>
      DataFactory.blankNode(label === undefined ? `${scope}-${unnamed++}` : label),
    namedNode(iri: string) {
      if (baseIri || absoluteIri.test(iri)) return DataFactory.namedNode(iri)
      throw new TurtleError(`<${iri.slice(0, 80)}> is relative, and there is no BASE`, line)
    },
  }
  const settings = { format: 'Turtle', baseIRI: baseIri, blankNodePrefix: `${scope}_`, factory }
  const parser = new Parser({ ...settings, lexer: new Lexer({ n3: hasVariables }) } as object)
  const input = new EventEmitter()
  const callbacks = {
    onToken(token: Token): void {
      line = token.line
      const fault = faultOf(token)
      if (fault) throw new TurtleError(fault, line)
    },
    onQuad(error: Error | null, quad: Quad | null): void {
      if (error) throw explained(error)
      if (!quad) return
      const triple: Triple = [termOf(quad.subject), termOf(quad.predicate), termOf(quad.object)]
      if (triple.some(term => term.length > knowledgeLimits.termChars))
        throw new TurtleError(`A term is over ${knowledgeLimits.termChars} characters`, line)
      onTriple(triple)
    },
    onPrefix: (prefix: string, iri: { value: string }) => onPrefix?.(prefix, iri.value),
  }
  // The parser works inside each event, so what the callbacks throw comes out here.
  parser.parse(input as never, callbacks as never)
  // A text of several lines must not depend on the editor that saved it.
  for (const piece of pieces) input.emit('data', piece.replaceAll('\r\n', '\n'))
  input.emit('end')
}

function faultOf({ type, value }: Token): string | undefined {
  if (quotedTriples.has(type))
    return 'The triple terms and annotations of RDF 1.2 are not supported'
  if (notation3.has(type)) return `Unexpected "${value || type}"`
  return type === 'abbreviation' && value !== 'a' ? `Unexpected "${value}"` : undefined
}

function explained(error: Error): Error {
  if (error instanceof AreError || error instanceof TurtleError) return error
  const { line, token } = (error as Error & { context: { line: number; token?: Token } }).context
  const message = messageOf(error).replace(/ on line \d+\.$/, '')
  if (token?.type === 'eof') return new TurtleError('It ends in the middle of a statement', line)
  return new TurtleError(
    message,
    line,
    message.startsWith('Undefined prefix') ? token?.prefix : undefined,
  )
}
