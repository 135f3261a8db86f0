// The language's own steps. Stored programs name them, so none may be renamed or changed.

/** `numbers` and `texts` are lists of those. An `object` has methods of a package's. */
export type Sort =
  | 'text'
  | 'number'
  | 'flag'
  | 'list'
  | 'numbers'
  | 'texts'
  | 'record'
  | 'date'
  | 'bytes'
  | 'collection'
  | 'object'
  | 'mixed'

/** A separator is a text, and a factor a number, that the request need not name. */
export type Need = 'number' | 'text' | 'separator' | 'factor' | 'any'

export interface Basic {
  /** `$0` is the value that it works on, and `$1` and `$2` are what it `needs`. */
  source: string
  takes: Sort[]
  needs: Need[]
  /** What people call it. */
  words: string
  /** So common between two other steps that a request may well not mention it. */
  isGlue: boolean
}

function basic(source: string, takes: Sort[], words: string, ...needs: Need[]): Basic {
  return { source, takes, needs, words, isGlue: false }
}

function glue(...definition: Parameters<typeof basic>): Basic {
  return { ...basic(...definition), isGlue: true }
}

const ofText = {
  trim: glue('$0.trim()', ['text'], 'trim whitespace surrounding'),
  lower: glue('$0.toLowerCase()', ['text'], 'lower lowercase case'),
  upper: glue('$0.toUpperCase()', ['text'], 'upper uppercase case capitals'),
  split: glue('$0.split($1)', ['text'], 'split separated lines', 'separator'),
  words: basic('$0.split(/\\s+/).filter(Boolean)', ['text'], 'words split'),
  squeeze: basic("$0.replace(/\\s+/g, ' ')", ['text'], 'collapse squeeze whitespace spaces'),
  replace: basic('$0.replaceAll($1, $2)', ['text'], 'replace substitute', 'text', 'text'),
  remove: basic("$0.replaceAll($1, '')", ['text'], 'remove without', 'text'),
  padStart: basic('$0.padStart($1, $2)', ['text'], 'pad left leading', 'number', 'separator'),
  padEnd: basic('$0.padEnd($1, $2)', ['text'], 'pad right trailing', 'number', 'separator'),
  repeat: basic('$0.repeat($1)', ['text'], 'repeat times', 'number'),
  append: basic('($0 + $1)', ['text'], 'append suffix add end concatenate', 'text'),
  prepend: basic('($1 + $0)', ['text'], 'prepend prefix add front', 'text'),
  startsWith: basic('$0.startsWith($1)', ['text'], 'starts begins', 'text'),
  endsWith: basic('$0.endsWith($1)', ['text'], 'ends', 'text'),
  number: glue('Number($0)', ['text', 'object'], 'number numeric'),
  leadingNumber: basic('Number.parseFloat($0)', ['text'], 'number float'),
  parse: glue('JSON.parse($0)', ['text'], 'json parse'),
  encodeUrl: basic('encodeURIComponent($0)', ['text'], 'url encode percent'),
  decodeUrl: basic('decodeURIComponent($0)', ['text'], 'url decode percent'),
  date: glue('new Date($0)', ['text', 'number'], 'date timestamp'),
}

const ofLists = {
  length: glue('$0.length', ['text', 'list', 'bytes'], 'length count many long number size'),
  take: basic('$0.slice(0, $1)', ['text', 'list'], 'first take top cut truncate limit', 'number'),
  takeLast: basic('$0.slice(-$1)', ['text', 'list'], 'last take', 'number'),
  skip: basic('$0.slice($1)', ['text', 'list'], 'skip drop', 'number'),
  includes: basic('$0.includes($1)', ['text', 'list'], 'includes contains', 'any'),
  first: glue('$0[0]', ['text', 'list'], 'first initial'),
  last: basic('$0.at(-1)', ['list'], 'last'),
  join: glue('$0.join($1)', ['list'], 'join separated', 'separator'),
  concat: basic('$0.concat($1)', ['list'], 'concatenate combine append', 'any'),
  sum: basic('$0.reduce((a, b) => a + b, 0)', ['numbers'], 'sum total add'),
  least: basic('Math.min(...$0)', ['numbers'], 'min minimum smallest lowest shortest'),
  most: basic('Math.max(...$0)', ['numbers'], 'max maximum largest biggest highest longest'),
  sort: basic('$0.toSorted()', ['texts'], 'sort alphabetical'),
  ascending: basic('$0.toSorted((a, b) => a - b)', ['numbers'], 'sort ascending'),
  descending: basic('$0.toSorted((a, b) => b - a)', ['numbers'], 'sort descending'),
  reverse: basic('$0.toReversed()', ['list'], 'reverse backwards descending'),
  unique: basic('[...new Set($0)]', ['texts', 'numbers'], 'unique distinct duplicates dedupe'),
  flat: basic('$0.flat()', ['list'], 'flatten'),
  compact: basic('$0.filter(Boolean)', ['list'], 'empty blank compact'),
  fromEntries: basic('Object.fromEntries($0)', ['list', 'collection'], 'object pairs entries'),
  items: glue('[...$0]', ['collection', 'bytes'], 'list'),
}

const ofRecords = {
  keys: glue('Object.keys($0)', ['record'], 'keys names fields'),
  values: glue('Object.values($0)', ['record'], 'values'),
  entries: basic('Object.entries($0)', ['record'], 'entries pairs'),
  lookUp: basic('$0[$1]', ['record', 'list'], 'get lookup field key', 'any'),
  json: glue('JSON.stringify($0)', ['record', 'list', 'mixed'], 'json stringify'),
  indentedJson: basic(
    'JSON.stringify($0, null, $1)',
    ['record', 'list', 'mixed'],
    'json stringify pretty indent',
    'number',
  ),
}

const ofNumbers = {
  text: glue('String($0)', ['number', 'object', 'mixed'], 'string'),
  round: glue('Math.round($0)', ['number'], 'round nearest whole integer'),
  floor: basic('Math.floor($0)', ['number'], 'floor round down whole'),
  ceil: basic('Math.ceil($0)', ['number'], 'ceiling round up'),
  absolute: basic('Math.abs($0)', ['number'], 'absolute'),
  fixed: basic('$0.toFixed($1)', ['number'], 'fixed decimals places round', 'number'),
  plus: basic('($0 + $1)', ['number'], 'plus add sum total', 'number'),
  minus: basic('($0 - $1)', ['number'], 'minus subtract difference', 'number'),
  times: glue('($0 * $1)', ['number'], 'times multiply', 'factor'),
  divided: glue('($0 / $1)', ['number'], 'divide per', 'factor'),
  above: basic('($0 > $1)', ['number'], 'greater more above longer larger exceeds', 'number'),
  below: basic('($0 < $1)', ['number'], 'less fewer below shorter smaller', 'number'),
  equals: basic('($0 === $1)', ['number', 'text'], 'equal same', 'any'),
}

const ofOthers = {
  isoTime: glue('$0.toISOString()', ['date'], 'iso'),
  isoDay: glue('$0.toISOString().slice(0, 10)', ['date'], 'iso date'),
  milliseconds: glue('$0.getTime()', ['date'], 'timestamp milliseconds epoch'),
  base64: basic("Buffer.from($0).toString('base64')", ['bytes'], 'base64'),
  hex: basic("Buffer.from($0).toString('hex')", ['bytes'], 'hex hexadecimal'),
  utf8: glue('Buffer.from($0).toString()', ['bytes'], 'text utf8'),
}

export const basics: ReadonlyMap<string, Basic> = new Map(
  Object.entries({ ...ofText, ...ofLists, ...ofRecords, ...ofNumbers, ...ofOthers }),
)
