const kinds = new Map<string, ErrorConstructor>(
  [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map(kind => [
    kind.name,
    kind,
  ]),
)

/** An error of the language's class of that name. Any other name is given to a plain `Error`. */
export function errorNamed(name: string, message: string): Error {
  if (name === 'AggregateError') return new AggregateError([], message)
  const error = new (kinds.get(name) ?? Error)(message)
  if (error.name !== name) defineHidden(error, 'name', name)
  return error
}

/** The name of the nearest of the language's classes. */
export function kindOf(error: Error): string {
  return [AggregateError, ...kinds.values()].find(kind => error instanceof kind)?.name ?? 'Error'
}

/** As the language defines an error's `cause`. */
export function defineHidden(target: object, key: string, value: unknown): void {
  Object.defineProperty(target, key, { value, writable: true, configurable: true })
}
