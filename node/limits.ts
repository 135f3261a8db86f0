// Every bound of the peer. docs/limits.md says what happens at each.
export const KiB = 1024
export const MiB = 1024 * KiB
export const second = 1000
export const minute = 60 * second
export const hour = 60 * minute
export const day = 24 * hour

export const networkLimits = {
  frameBytes: 5 * MiB,
}

export const turnLimits = {
  memoryBytes: 64 * MiB,
  stackBytes: 512 * KiB,
  /** Time spent computing, without the waits for host services. */
  computeMs: 5 * second,
  durationMs: 30 * second,
  stateBytes: 16 * MiB,
  /** One message's content, emitted value, timer's data or result. */
  valueBytes: 4 * MiB,
  argsBytes: 256 * KiB,
  effects: 10_000,
  effectsBytes: 16 * MiB,
  receivers: 1000,
  serviceCalls: 10_000,
  logLines: 1000,
  logLineChars: 8 * KiB,
}

export const bundleLimits = {
  codeBytes: 16 * MiB,
  totalBytes: 256 * MiB,
  files: 1000,
}
