/** How long things take. */
export interface Pace {
  /** From asking the disk for a range of keys until the first of them. */
  scanMs(): number
  /** The shortest wait of a core's timer. */
  tickMs(): number
  writeMs(): number
  turnMs(): number
  frameMs(sizeBytes: number): number
  dialMs(): number
  /** From the break of a connection until one side learns of it. */
  noticeMs(): number
}
