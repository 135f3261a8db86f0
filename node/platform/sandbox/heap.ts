import type { QuickJS } from 'quickjs-wasi'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { KiB, MiB } from '../../limits.ts'
import type { TurnLimits } from './thread-messages.ts'

/** With less room than this, the heap counts as full. */
const fullSlackBytes = 16 * KiB
/** More than QuickJS takes for any one value, with its key and its place in a container. */
const mostBytesOfValue = 256
const largeHeapBytes = 24 * MiB

/** The most that a turn may add to the heap, even while the runtime reads or writes the state. */
export function ceilingOf({ memoryBytes }: TurnLimits): number {
  return 4 * memoryBytes
}

/**
 * The limit on one instance's heap. The agent's own code has `memoryBytes` beyond its loaded state
 * and event. Reading and writing those takes several times their size, and is not counted.
 */
export class Heap {
  private limitBytes: number
  private isRaised = false
  /** What the bundle and its earlier turns have left. `warmBytes` bounds it. */
  private baseBytes = 0

  constructor(
    private readonly vm: QuickJS,
    private readonly limits: TurnLimits,
  ) {
    this.limitBytes = limits.memoryBytes
  }

  get isFull(): boolean {
    return this.vm.getAllocatedSize() > this.limitBytes - fullSlackBytes
  }

  beginTurn(): void {
    this.baseBytes = this.vm.getAllocatedSize()
    this.raise()
  }

  /**
   * The memory grows a page at a time, and once it is large V8 collects garbage at each step. So
   * room for writing a large state is made at once, which saves two thirds of the time.
   */
  endTurn(): void {
    this.raise()
    const sizeBytes = this.vm.getAllocatedSize()
    if (sizeBytes < largeHeapBytes) return
    const { wasm_malloc: allocate, wasm_free: free } = this.vm._getExports()
    free(allocate(sizeBytes))
  }

  private raise(): void {
    this.isRaised = true
    this.limitTo(this.baseBytes + ceilingOf(this.limits))
  }

  lowerForAgent(): void {
    if (!this.isRaised) return
    this.isRaised = false
    this.limitTo(Math.min(this.vm.getAllocatedSize() + this.limits.memoryBytes, this.limitBytes))
  }

  /** False if the text alone shows that its values fit in `loadedStateBytes`. */
  mayBeTooLarge(state: Encoded): boolean {
    let valuesLeft = (this.limits.loadedStateBytes - 2 * state.length) / mostBytesOfValue
    if (state.length < valuesLeft) return false
    for (const char of ',[{') {
      for (let at = state.indexOf(char); at >= 0 && valuesLeft > 0; valuesLeft--)
        at = state.indexOf(char, at + 1)
    }
    return valuesLeft <= 0
  }

  /** How much the value takes that `make` returns. */
  sizeOf(make: () => { dispose(): void }): number {
    this.vm.runGC()
    const before = this.vm.getAllocatedSize()
    const value = make()
    const sizeBytes = this.vm.getAllocatedSize() - before
    value.dispose()
    return sizeBytes
  }

  private limitTo(bytes: number): void {
    this.limitBytes = bytes
    // The library's own interface sets the limit only as an instance starts.
    this.vm._getExports().qjs_set_memory_limit(bytes)
  }
}
