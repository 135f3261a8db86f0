type Write = (fields: object, message: string) => void

/** The part of pino that ARE uses. `error` is for faults of this peer, never for bad input. */
export interface Log {
  debug: Write
  info: Write
  warn: Write
  error: Write
}
