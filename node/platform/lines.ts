import type { Readable } from 'node:stream'

/**
 * Ends lines at LF or CRLF alone. From Node 24, `readline` also ends them at U+2028 and U+2029.
 * `closes` says whether leaving the loop early closes the stream.
 */
export async function* linesOf(stream: Readable, { closes = true } = {}): AsyncIterable<string> {
  let begun = ''
  for await (const chunk of stream.setEncoding('utf8').iterator({ destroyOnReturn: closes })) {
    const pieces = (chunk as string).split('\n')
    const rest = pieces.pop()
    for (const piece of pieces) {
      const line = begun + piece
      begun = ''
      yield line.endsWith('\r') ? line.slice(0, -1) : line
    }
    begun += rest
  }
  if (begun !== '') yield begun
}
