// Scores must compare across peers, so how much a word says cannot be counted from one warehouse,
// as BM25 would. These fixed lists stand in for that count. Changing them changes scores.

function listed(words: string): string[] {
  return words.trim().split(/\s+/)
}

export const stopWords: ReadonlySet<string> = new Set(
  listed(`
    a about all also an and any are as at be been between but by can could do does each for from
    has have how i if in into is it its me my need no not of on onto or our s should so some such
    t than that the their them then there these they this those to us via want was we were what
    when where whether which while who will with within without would you your
  `),
)

/** Found in packages of every kind. */
export const fillerWords: string[] = listed(`
  another api based best code easy fast function get given good implementation javascript js just
  lib library lightweight like make method module new node nodejs npm one only other out package
  same simple small something support thing tiny tool turn two up use util utility way work
`)

/** These narrow a search, but less than the word that names its subject. */
export const commonWords: string[] = listed(`
  add array build calculate character check compute convert create data file find format generate
  handle input key line list name number object option output parse read remove return run set
  string text type value word write
`)

/** Words that programmers use for one another. */
export const synonyms: string[][] = [
  'remove strip delete drop',
  'convert transform turn',
  'create generate make build',
  'parse read decode',
  'serialize stringify encode',
  'check validate verify test',
  'compare comparison diff difference',
  'equal equality same identical',
  'merge combine',
  'copy clone',
  'compress zip deflate gzip shrink',
  'decompress unzip inflate gunzip',
  'find search lookup',
  'sort order',
  'limit throttle',
  'concurrent parallel simultaneous',
  'deep nested recursive',
  'id identifier',
  'argument arg flag option',
  'terminal console cli',
  'folder directory dir',
  'string text',
  'array list',
  'url uri link',
  'regex regexp',
  'glob wildcard',
  'hash checksum digest',
  'config configuration settings',
  'async asynchronous promise',
  'big large arbitrary',
  'image picture photo',
  'error exception failure',
  'math arithmetic',
  'accent diacritic',
].map(listed)
