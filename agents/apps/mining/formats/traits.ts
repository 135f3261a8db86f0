// The form of a text without its content, by which a package that reads such texts can be found.

const tokens = /\d+|\p{L}+|\s+|./gu
const unit = /\d ?(\p{L}{1,12})/gu
const sampleChars = 120

/** The units after its numbers, and each run of three pieces that has two signs or numbers. */
export function traitsOf(text: string): string[] {
  const sample = text.slice(0, sampleChars)
  const units = [...sample.matchAll(unit)].map(([, name = '']) => name.toLowerCase())
  const pieces = (sample.match(tokens) ?? []).map(shapeOf)
  const runs = pieces.slice(2).map((_, at) => pieces.slice(at, at + 3).join(''))
  return [
    ...units.map(name => `9${name.replace(/(?<=...)s$/, '')}`),
    ...runs.filter(run => run.replace(/[a ]/g, '').length >= 2),
  ]
}

function shapeOf(token: string): string {
  if (/^\d/.test(token)) return '9'
  if (/^\s/.test(token)) return ' '
  return /^\p{L}/u.test(token) ? 'a' : token
}
