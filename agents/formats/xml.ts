/** Text for an XML element. Some characters cannot be written at all, not even as references. */
export function escapedXml(text: string, refusal: (fault: string) => Error = RangeError): string {
  const [unfit] = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u.exec(text) ?? []
  if (unfit !== undefined) {
    const code = unfit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')
    throw refusal(`XML cannot hold the character U+${code}.`)
  }
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('\r', '&#13;')
}
