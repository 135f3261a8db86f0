import { inspect, logLine } from './inspect.ts'

const placeholders: Record<string, (value: unknown) => string> = {
  '%s': value => logLine([value]),
  '%d': value => String(typeof value === 'bigint' ? value : Number(value)),
  '%i': value => String(Number.parseInt(String(value), 10)),
  '%f': value => String(Number.parseFloat(String(value))),
  '%o': value => inspect(value),
  '%O': value => inspect(value),
  '%j': value => JSON.stringify(value),
  // A style, which a log has no use for.
  '%c': () => '',
}

function formatted(values: unknown[]): string {
  const [first, ...rest] = values
  if (typeof first !== 'string' || rest.length === 0) return logLine(values)
  const text = first.replace(/%./g, mark => {
    const show = placeholders[mark]
    if (show && rest.length > 0) return show(rest.shift())
    return mark === '%%' ? '%' : mark
  })
  return logLine([text, ...rest])
}

/** Every method of the standard console, since libraries call them without looking. */
export function consoleFor(log: (line: string) => void): object {
  const write = (...values: unknown[]): void => log(formatted(values))
  const ignore = (): void => {}
  const counts = new Map<string, number>()
  return {
    log: write,
    info: write,
    debug: write,
    warn: write,
    error: write,
    trace: write,
    dir: write,
    dirxml: write,
    table: write,
    group: write,
    groupCollapsed: write,
    groupEnd: ignore,
    clear: ignore,
    time: ignore,
    timeLog: ignore,
    timeEnd: ignore,
    count(label = 'default'): void {
      const count = (counts.get(label) ?? 0) + 1
      counts.set(label, count)
      log(`${label}: ${count}`)
    },
    countReset(label = 'default'): void {
      counts.delete(label)
    },
    assert(holds: unknown, ...values: unknown[]): void {
      if (!holds) write('Assertion failed', ...values)
    },
  }
}
