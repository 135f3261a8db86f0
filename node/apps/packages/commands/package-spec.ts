/** Splits `name@version`, where the name may begin with the @ of a scope. */
export function packageSpec(text: string): { name: string; version?: string } {
  const spec = text.trim()
  const at = spec.indexOf('@', 1)
  return at < 0
    ? { name: spec }
    : { name: spec.slice(0, at), version: spec.slice(at + 1) || undefined }
}
