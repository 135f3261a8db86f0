// Finds a named field on bytes. The language lists such fields only after every index, which for
// long bytes takes far longer than encoding them. So the sandbox notes each as it is assigned.
const longBytes = 256

const typedArray: object = Object.getPrototypeOf(Uint8Array.prototype)
/** An assignment to one of these is settled before it reaches the watch. */
const inherited = [...Reflect.ownKeys(Uint8Array.prototype), ...Reflect.ownKeys(typedArray)]
const assigned = new WeakMap<object, Set<string | symbol>>()

/** For the sandbox alone. A new field's assignment goes up the prototypes, and an index's never. */
export function watchFieldsOfBytes(): void {
  const watch = new Proxy(
    {},
    {
      set(target, key, value, receiver) {
        if (ArrayBuffer.isView(receiver))
          assigned.set(receiver, (assigned.get(receiver) ?? new Set()).add(key))
        return Reflect.set(target, key, value, receiver)
      },
    },
  )
  Object.setPrototypeOf(typedArray, watch)
}

/** On long bytes it misses a field from `defineProperty`, and most where nothing watches. */
export function namedFieldOf(bytes: Uint8Array): string | symbol | undefined {
  if (bytes.length <= longBytes) return Reflect.ownKeys(bytes)[bytes.length]
  return [...(assigned.get(bytes) ?? []), ...inherited].find(key => Object.hasOwn(bytes, key))
}
