export const aclLimits = {
  textChars: 2 * 1024 * 1024,
  /** Of parentheses, or of XML elements. */
  depth: 64,
}
