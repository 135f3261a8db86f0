// The engine's URL lacks `searchParams`, and its URLSearchParams ignores all but a string.

const readers = [
  'get',
  'getAll',
  'has',
  'forEach',
  'keys',
  'values',
  'entries',
  'toString',
] as const
const writers = ['append', 'delete', 'set', 'sort'] as const

export function installSearchParams(): void {
  const mended = new Proxy(URLSearchParams, {
    construct(Plain, [init], Wanted) {
      const isText = typeof init !== 'object' || init === null
      const params = Reflect.construct(Plain, isText ? [String(init ?? '')] : [], Wanted)
      const pairs = isText ? [] : Symbol.iterator in init ? init : Object.entries(init)
      for (const [name, value] of pairs) params.append(String(name), String(value))
      return params
    },
  })
  Object.assign(globalThis, { URLSearchParams: mended })
  const views = new WeakMap<URL, URLSearchParams>()
  Object.defineProperty(URL.prototype, 'searchParams', {
    configurable: true,
    get(this: URL) {
      if (!views.has(this)) views.set(this, viewOf(this))
      return views.get(this)
    },
  })
}

/** It keeps nothing of its own, so it and `url.search` cannot differ. */
function viewOf(url: URL): URLSearchParams {
  const view = Object.create(URLSearchParams.prototype, {
    size: { get: () => new URLSearchParams(url.search).size },
  })
  for (const method of [...readers, ...writers, Symbol.iterator] as const) {
    const value = (...args: unknown[]): unknown => {
      const params = new URLSearchParams(url.search)
      const result = Reflect.apply(params[method], params, args)
      if (writers.some(writer => writer === method)) url.search = String(params)
      return result
    }
    Object.defineProperty(view, method, { value })
  }
  return view
}
