import { ask, unavailable } from './host.ts'

const ignore = (): void => {}
const silentStream = (fd: number): object => ({ fd, write: () => true, on: ignore, once: ignore })

export const process = {
  ...ask<{ platform: string }>('release'),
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
  /** Many packages ask as they load. A result that rests on the answer would not hold elsewhere. */
  cwd(): string {
    ask('diverge')
    return '/'
  },
  [Symbol.toStringTag]: 'process',
}

export const console = Object.fromEntries(
  'log info debug warn error trace dir table group groupEnd time timeEnd assert count'
    .split(' ')
    .map(name => [name, ignore]),
)
