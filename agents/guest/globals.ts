// What ordinary libraries expect beyond the language. The engine and its extensions bring
// TextEncoder, TextDecoder, URL, structuredClone, atob, btoa and queueMicrotask.

import { fromBase64 } from '../formats/base64.ts'
import { watchFieldsOfBytes } from '../formats/byte-fields.ts'
import type { IntlHost } from '../formats/intl.ts'
import { consoleFor } from './console.ts'
import { context } from './journey/context.ts'
import { installIntl } from './locale-methods.ts'
import { installSearchParams } from './search-params.ts'
import { timeoutGlobals } from './timeouts.ts'

export interface GlobalsHost extends IntlHost {
  log(line: string): void
  /** Base64. */
  randomBytes(count: number): string
}

export function installGlobals(host: GlobalsHost): void {
  function getRandomValues<View extends ArrayBufferView>(view: View): View {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
    bytes.set(fromBase64(context?.randomBytes?.(bytes.length) ?? host.randomBytes(bytes.length)))
    return view
  }

  function randomUUID(): string {
    const bytes = getRandomValues(new Uint8Array(16))
    const hex = Array.from(bytes, (byte, index) => {
      const marked = index === 6 ? (byte & 0x0f) | 0x40 : index === 8 ? (byte & 0x3f) | 0x80 : byte
      return marked.toString(16).padStart(2, '0')
    })
    return hex.join('').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
  }

  watchFieldsOfBytes()
  installSearchParams()
  installIntl(host)
  Object.assign(globalThis, {
    self: globalThis,
    global: globalThis,
    crypto: { getRandomValues, randomUUID },
    console: consoleFor(line => (context?.log ? context.log(line) : host.log(line))),
    ...timeoutGlobals,
  })
}
