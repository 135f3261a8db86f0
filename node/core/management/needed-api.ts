// Code is signed for the oldest agent API that can run it, so that it may visit older peers.
import { agentApiVersion } from '../../../agents/formats/turn.ts'

/** As esbuild writes it, or a destructuring that the author wrote. */
const importPattern = /(\{[^{}]{0,2000}\}|[\w$]+) = (?:__toESM\()?require\("are-agents\/agent"\)/g

/** Version 1 exports `RootAgent` alone. */
export function neededApi(code: Uint8Array): number {
  const source = Buffer.from(code.buffer, code.byteOffset, code.length).toString()
  const lines = source.split('\n').filter(line => line.includes('require("are-agents/agent")'))
  const names = [...lines.join('\n').matchAll(importPattern)].flatMap(([, binding = '']) =>
    namesTakenFrom(binding, source),
  )
  return names.every(name => name === 'RootAgent') ? 1 : agentApiVersion
}

function namesTakenFrom(binding: string, source: string): string[] {
  const pattern = binding.startsWith('{')
    ? binding.matchAll(/[{,]\s*([\w$]+)/g)
    : source.matchAll(new RegExp(`(?<![\\w$./])${binding.replaceAll('$', '\\$')}\\.([\\w$]+)`, 'g'))
  return [...pattern].map(([, name = '']) => name)
}
