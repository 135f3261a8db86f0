import { ask, madeUp, unavailable } from './host.ts'

const ignore = (): void => {}
const silentStream = (fd: number): object => ({ fd, write: () => true, on: ignore, once: ignore })

export const process = {
  ...ask<{ platform: string; arch: string }>('release'),
  env: {},
  argv: ['node'],
  execArgv: [],
  stdout: silentStream(1),
  stderr: silentStream(2),
  on: ignore,
  once: ignore,
  off: ignore,
  removeListener: ignore,
  emitWarning: ignore,
  listeners: (): unknown[] => [],
  exit: (): never => unavailable('process.exit'),
  nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
    if (typeof callback !== 'function') throw new TypeError('The callback must be a function.')
    void Promise.resolve().then(() => callback(...args))
  },
  cwd: madeUp('/'),
  umask: madeUp(0o022),
  getuid: madeUp(1000),
  getgid: madeUp(1000),
  uptime: madeUp(0),
  hrtime: Object.assign(madeUp([0, 0]), { bigint: madeUp(0n) }),
  [Symbol.toStringTag]: 'process',
}

export const os = {
  EOL: '\n',
  platform: (): string => process.platform,
  arch: (): string => process.arch,
  endianness: (): string => 'LE',
  type: madeUp('Linux'),
  release: madeUp('0.0.0'),
  hostname: madeUp('localhost'),
  homedir: madeUp('/home'),
  tmpdir: madeUp('/tmp'),
  cpus: madeUp([{}]),
  availableParallelism: madeUp(1),
}

export const console = Object.fromEntries(
  'log info debug warn error trace dir table group groupEnd time timeEnd assert count'
    .split(' ')
    .map(name => [name, ignore]),
)
