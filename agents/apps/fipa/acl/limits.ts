export const aclLimits = {
  /** Of a message. A longer one is an error. */
  textChars: 2 * 1024 * 1024,
  /** Of parentheses, or of XML elements. Deeper nesting is an error. */
  depth: 64,
}
