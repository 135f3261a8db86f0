/** A form has no shell to take off a pattern's marks, so `/child_process/i` means the expression. */
export function typedPattern(text: string | undefined): {
  grep: string | undefined
  ignoreCase: boolean
} {
  const [, source, flags = ''] =
    /^\s*\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([gimsu]*)\s*$/.exec(text ?? '') ?? []
  return { grep: source ?? text, ignoreCase: flags.includes('i') }
}
