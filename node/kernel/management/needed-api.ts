// Code is signed for the oldest agent API that can run it, so that it may visit older peers.
import { agentApiVersion } from '../../../agents/formats/turn.ts'

const request = 'require("are-agents/agent")'
/** What stands before the request on its line, as esbuild writes it. */
const assignment = /^\s*(?:var|let|const)? ?(\{[^{}]*\}|[\w$]+) = (?:__toESM\()?$/

/** Version 1 exports `RootAgent` alone. Code that may take anything else needs the present one. */
export function neededApi(code: Uint8Array): number {
  const source = Buffer.from(code.buffer, code.byteOffset, code.length).toString()
  const pieces = source.split(request)
  const takesOnlyRootAgent = (before: string, at: number): boolean => {
    const after = pieces[at + 1] ?? ''
    if (after.startsWith('.')) return /^\.RootAgent\b/.test(after)
    const line = before.slice(before.lastIndexOf('\n') + 1)
    if (line.trim() === '') return true
    const [, binding] = assignment.exec(line) ?? []
    if (binding === undefined) return false
    if (binding.startsWith('{')) return /^\{ RootAgent(: [\w$]+)? \}$/.test(binding)
    return !otherUseOf(binding).test(source)
  }
  return pieces.slice(0, -1).every(takesOnlyRootAgent) ? 1 : agentApiVersion
}

/** Another of its members, or the whole of it as an argument or on the right of an assignment. */
function otherUseOf(binding: string): RegExp {
  const name = binding.replaceAll('$', '\\$')
  const member = `(?<![\\w$./-])${name}(\\??\\.(?!RootAgent\\b)[\\w$]|\\[)`
  return new RegExp(`${member}|[(,=] ?${name}[),;]`)
}
