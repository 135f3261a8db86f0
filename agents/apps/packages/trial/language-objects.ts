/** The objects that gain members as JavaScript grows. The host and the sandbox both list them. */
export function languageObjects(): object[] {
  const kinds = [Object, Array, String, Map, Set, WeakMap, Promise, RegExp, ArrayBuffer, Uint8Array]
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()))
  return [globalThis, Math, JSON, iterators, ...kinds.flatMap(kind => [kind, kind.prototype])]
}
