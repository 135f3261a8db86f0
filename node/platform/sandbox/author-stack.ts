import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping'

/** The name under which QuickJS knows an agent's code. */
export const bundleFile = 'bundle.js'

const maxFrames = 10
const maxFrameChars = 300
/** The line that the host puts before the bundle. */
const wrapperLines = 1
const framePattern = /^\s*at (?:(.*) \()?bundle\.js:(\d+):(\d+)\)?$/

/** Those of the bundle alone, to be rewritten later. */
export function bundleFrames(guestStack: string): string {
  const frames = guestStack.split('\n', 100).map(text => text.slice(0, maxFrameChars).trim())
  return frames
    .filter(frame => framePattern.test(frame))
    .slice(0, maxFrames)
    .join('\n')
}

/** Rewrites QuickJS's stacks in terms of the author's files. */
export class AuthorStack {
  private map: TraceMap | undefined

  constructor(private readonly sourceMap: string | undefined) {}

  of(guestStack: string): string {
    return this.places(guestStack)
      .map(({ name, place }) =>
        name && !name.startsWith('<') ? `at ${name} (${place})` : `at ${place}`,
      )
      .join('\n')
  }

  /** Frames of the guest runtime, the engine and the bundler's glue are left out. */
  places(guestStack: string): { name: string | undefined; place: string }[] {
    const frames = guestStack.split('\n', 100).flatMap(text => {
      const [, name, line, column] = framePattern.exec(text.slice(0, maxFrameChars)) ?? []
      const place = line && this.place(Number(line) - wrapperLines, Number(column))
      return place ? { name, place } : []
    })
    return frames.slice(0, maxFrames)
  }

  private place(line: number, column: number): string | undefined {
    const unmapped = `${bundleFile}:${line}:${column}`
    if (!this.sourceMap) return unmapped
    try {
      this.map ??= new TraceMap(this.sourceMap)
      const original = originalPositionFor(this.map, { line, column: Math.max(column - 1, 0) })
      if (original.source === null) return undefined
      return `${original.source.slice(-maxFrameChars)}:${original.line}:${original.column + 1}`
    } catch {
      // The map came with the agent. A broken one must not hide the error itself.
      return unmapped
    }
  }
}
