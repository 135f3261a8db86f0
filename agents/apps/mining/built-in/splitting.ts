// From a request in English to the functions that it asks for, in the order in which they run.

const listed = (words: string): Set<string> => new Set(words.trim().split(/\s+/))

/** Only to tell `trim and sort` from `leading and trailing`. Other verbs are known by their form. */
const verbs = listed(`
  add append average build calculate change check chunk clean collapse combine compare compress
  compute convert count cut decode decompress delete drop dump encode escape expand extract filter
  find flatten flip format get give group hash join keep list load look lower lowercase make map
  merge order output pad parse pick print put read remove render repeat replace return reverse
  round say show shorten sort spell split strip sum swap take tell trim turn unescape upper
  uppercase wrap write
`)

/** These only hold a sentence together. */
const glue = listed(`
  a all also an and any are as at back be by can convert each every finally first for from function
  get give given i in into is it its just make me my need next of on one out please program result
  return show so some take that the their them these this those to turn two up us want we which
  with would you
`)

/** These stand for any data. They name no function, though `in words` may ask for one. */
const dataWords = listed('array data input item list number object output string text value word')

const chatter = listed(`
  back every function give gives given just keep many much please program result return returns
  show take takes tell using
`)

const sequence =
  /\s*(?:[;\n]|[.!?](?=\s|$)|\s(?:->|=>|\|>?)\s|→|\b(?:then|after that|after which|afterwards?|followed by|finally|lastly)\b)\s*/i
/** `after` orders two functions only where a clause follows it, unlike in `the text after the colon`. */
const clause = String.raw`(?=(?:first |having |you |we |it |they )|(?!\w*(?:thing|string)\b)\w{2,}ing\b)`
const later = new RegExp(String.raw`\s(?:(?:after|once)\s${clause}|but first\s)`, 'i')
const earlier = new RegExp(String.raw`\sbefore\s${clause}`, 'i')
const opening = new RegExp(String.raw`^(after|once|before)\s${clause}([^,]+),(.+)$`, 'i')
const setting = /^(?:given|take|takes|taking|for|from|in|with|i have|starting)\b/i
const illustration = /^(?:like|such as|e\.?g\b|i\.?e\b|for example|say\s\W|or\b)/i
const preposition =
  /\s(?:to|into|(?<!such )as|from|in|with|without|by|of|and|or|on|for|using|per|each|every)\s/i

export function splitRequest(request: string): string[] {
  const { text, restore } = withLiteralsHidden(request)
  const clauses = text
    .split(sequence)
    .map(tidy)
    .flatMap(inRunningOrder)
    .flatMap(atCommas)
    .flatMap(atConjunctions)
    .map(tidy)
  const functions = withSettingsJoined(clauses).flatMap(insideOut).filter(namesFunction)
  return (functions.length > 0 ? functions : [tidy(text)]).map(restore)
}

/** The smaller functions that one may consist of. Empty if it is primitive. */
export function splitFurther(words: string): string[] {
  const { text, restore } = withLiteralsHidden(words)
  const phrases = text
    .split(preposition)
    .map(tidy)
    .filter(phrase => meaningfulWordsOf(phrase).length > 0)
  if (phrases.length > 1) return (/\sof\s/i.test(text) ? phrases.reverse() : phrases).map(restore)
  const single = text.split(' ').filter(namesFunction)
  return single.length > 1 ? single.map(restore) : []
}

/** The words by which to look a function up: without numbers, and without the way of asking. */
export function keywordsOf(words: string): string {
  const kept = words
    .split(/\s+/)
    .filter(word => /\p{L}/u.test(word) && !chatter.has(word.toLowerCase()))
  return kept.length > 0 ? kept.join(' ') : words
}

function inRunningOrder(sentence: string): string[] {
  const [, word, first = '', second = ''] = opening.exec(sentence) ?? []
  if (word) {
    const halves = word.toLowerCase() === 'before' ? [second, first] : [first, second]
    return halves.map(tidy).flatMap(inRunningOrder)
  }
  return sentence
    .split(earlier)
    .flatMap(half => half.split(later).reverse())
    .map(tidy)
}

function atCommas(sentence: string): string[] {
  const pieces = sentence.split(/(?<!\d),|,(?!\s?\d)/).map(tidy)
  return rejoined(pieces, ', ', (_, next) => illustration.test(next))
}

function atConjunctions(sentence: string): string[] {
  const pieces = sentence.split(/\s(?:and|&)\s/i)
  return rejoined(pieces, ' and ', (_, next) => !beginsWithVerb(next))
}

/** `given some yaml` is no function, but says what the next one works on. */
function withSettingsJoined(clauses: string[]): string[] {
  const isSetting = (text: string): boolean => setting.test(text) && !/,|\sthe\s/i.test(text)
  return rejoined(clauses.filter(Boolean), ', ', isSetting)
}

/** `the hash of the slug` needs the slug first. `the plural of a word` is one function. */
function insideOut(words: string): string[] {
  const pieces = words.split(/\sof\s(?=(?:the|its|their|each|every|all)\s)/i)
  const isOne = (outer: string, inner: string): boolean =>
    !namesFunction(outer) || !namesFunction(inner)
  return rejoined(pieces, ' of ', isOne).reverse()
}

function rejoined(
  pieces: string[],
  joint: string,
  belongTogether: (previous: string, next: string) => boolean,
): string[] {
  const joined: string[] = []
  for (const piece of pieces) {
    const previous = joined.at(-1)
    if (previous === undefined || !belongTogether(previous, piece)) joined.push(piece)
    else joined[joined.length - 1] = previous + joint + piece
  }
  return joined
}

function beginsWithVerb(text: string): boolean {
  const [word = '', ...rest] = tidy(text).toLowerCase().split(' ')
  const stems = [word, word.replace(/s$/, ''), word.replace(/ing$/, ''), word.replace(/ing$/, 'e')]
  if (stems.some(stem => verbs.has(stem) || /(?:ify|i[sz]e|ate)$/.test(stem))) return true
  const objectAt = rest.findIndex(next => /^(?:it|them|the|each|every|its|their)$/.test(next))
  return !glue.has(word) && (objectAt === 0 || /^(?:it|them)$/.test(rest[objectAt] ?? ''))
}

function namesFunction(text: string): boolean {
  return meaningfulWordsOf(text).some(word => !isAmong(dataWords, word))
}

function meaningfulWordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  return words.filter(word => /^\p{L}/u.test(word) && !isAmong(glue, word))
}

function isAmong(words: Set<string>, word: string): boolean {
  return words.has(word) || words.has(word.replace(/s$/, ''))
}

function tidy(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/^(?:[\s,:*•-]|\d[.)]\s|(?:and|but|also|first|next|please)\b(?=[ ,]))+/i, '')
    .replace(/(?:[ ,]|\b(?:and|but)$)+$/i, '')
}

/** What is quoted, in brackets or an abbreviation must not be taken for the end of a function. */
function withLiteralsHidden(text: string): { text: string; restore(part: string): string } {
  const literal =
    /"[^"]*"|“[^”]*”|`[^`]*`|(?<![\p{L}\p{N}])['‘][^'’]*['’](?!\p{L})|\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}|(?<=\b(?:e\.g|i\.e|etc|vs))\./giu
  const hidden: string[] = []
  const marked = text
    .replace(/[\ue000\ue001]/g, '')
    .replace(literal, found => `\ue000${hidden.push(found) - 1}\ue001`)
  return {
    text: marked,
    restore: part => part.replace(/\ue000(\d+)\ue001/g, (_, at) => hidden[Number(at)] ?? ''),
  }
}
