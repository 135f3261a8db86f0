import { useLayoutEffect, useState } from 'preact/hooks'

/** A value that outlives the page that shows it. */
export class Observable<T> {
  private readonly listeners = new Set<(value: T) => void>()

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value
    for (const listen of this.listeners) listen(value)
  }

  patch(changes: Partial<T>): void {
    this.set({ ...this.value, ...changes })
  }

  subscribe(listen: (value: T) => void): () => void {
    this.listeners.add(listen)
    return () => void this.listeners.delete(listen)
  }
}

export function useObserved<T>(observable: Observable<T>): T {
  const [, show] = useState(observable.value)
  useLayoutEffect(() => observable.subscribe(show), [observable])
  return observable.value
}
