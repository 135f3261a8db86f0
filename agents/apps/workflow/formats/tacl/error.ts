export interface Place {
  line: number
  column: number
}

/** A text that is not TACL, not a process, or over a limit. */
export class TaclError extends Error {
  override readonly name = 'TaclError'
  /** From 1. Absent if the fault is not at one place. */
  readonly line?: number
  readonly column?: number

  constructor(reason: string, place?: Place) {
    super(place ? `line ${place.line}, column ${place.column}: ${reason}` : reason)
    this.line = place?.line
    this.column = place?.column
  }
}
