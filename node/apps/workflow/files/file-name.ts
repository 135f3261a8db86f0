import { workflowLimits } from '../limits.ts'

const longestExtension = 16

/** One name that Linux, macOS and Windows all take, and that is no option, path or hidden file. */
export function safeFileName(given: string): string {
  const name = (given.split(/[/\\]/).at(-1) ?? '')
    .replace(/[<>:"|?*\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '_')
    .replace(/^[\s.-]+/, '')
  const short = shortened(name).replace(/[\s.]+$/, '')
  const isDevice = /^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i.test(short)
  return isDevice ? `_${short.slice(1)}` : short || 'file'
}

function shortened(name: string): string {
  const { fileNameBytes } = workflowLimits
  if (Buffer.byteLength(name) <= fileNameBytes) return name
  const [extension = ''] = new RegExp(`\\.\\w{1,${longestExtension}}$`).exec(name) ?? []
  const room = new Uint8Array(fileNameBytes - extension.length)
  return name.slice(0, new TextEncoder().encodeInto(name, room).read) + extension
}
