/** The columns are not padded, so that a changed row is one changed line. */
export function table(headings: string[], rows: string[][]): string {
  const cell = (text: string): string => text.replaceAll('|', '\\|').replaceAll('\n', ' ')
  return [headings, headings.map(() => '---'), ...rows]
    .map(row => `| ${row.map(cell).join(' | ')} |`)
    .join('\n')
}

export const code = (text: string): string => `\`${text}\``
