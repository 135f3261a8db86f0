// Caches share each value among its readers, so it must never change.

/** A frozen copy, as packing and unpacking would give it back. Parts that are frozen already are shared. */
export function frozenCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (value instanceof Uint8Array) return ownCopy(value)
  if (Object.isFrozen(value)) return value
  if (Array.isArray(value)) return Object.freeze(value.map(item => frozenCopy(item) ?? null))
  const fields = value as Record<string, unknown>
  const copy: Record<string, unknown> = {}
  for (const key of Object.keys(fields)) {
    const field = fields[key]
    // Users' text may be a key. msgpackr renames this one in the same way.
    if (field !== undefined) copy[key === '__proto__' ? '__proto_' : key] = frozenCopy(field)
  }
  return Object.freeze(copy)
}

/** A view would keep a whole frame in memory, and `Buffer.from` 8 KiB of Node's pool. */
export function ownCopy(bytes: Uint8Array): Buffer {
  const copy = Buffer.allocUnsafeSlow(bytes.length)
  copy.set(bytes)
  return copy
}

/** For a value that no one else holds yet. */
export function freeze<T>(value: T): T {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value
  for (const part of Object.values(value)) freeze(part)
  return Object.freeze(value)
}
