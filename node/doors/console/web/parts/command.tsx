import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'

export function Command({ text }: { text: string }): VNode {
  const code = useRef<HTMLElement>(null)
  const [copied, setCopied] = useState('')
  async function copy(): Promise<void> {
    // Away from loopback there is no clipboard over plain HTTP, and the selection has to do.
    if (code.current) getSelection()?.selectAllChildren(code.current)
    if (!isSecureContext) return
    await navigator.clipboard.writeText(text)
    setCopied(text)
  }
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" onClick={copy}>
        {copied === text ? 'Copied' : 'Copy'}
      </button>
    </div>
  )
}

/** One word of a shell's command, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w@./:+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}
