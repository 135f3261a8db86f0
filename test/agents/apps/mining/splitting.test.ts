import assert from 'node:assert/strict'
import fc from 'fast-check'
import { splitFurther, splitRequest } from '../../../../agents/apps/mining/built-in/splitting.ts'

describe('splitting a request', () => {
  const cases: Record<string, [request: string, functions: string][]> = {
    'splits where one function ends and the next begins': [
      ['unzip it, then count the lines', 'unzip it | count the lines'],
      ['Unzip it and then count the lines.', 'Unzip it | count the lines'],
      ['trim, lowercase and hash', 'trim | lowercase | hash'],
      ['trim, lowercase, and hash it', 'trim | lowercase | hash it'],
      ['First parse the ini. After that, flatten it', 'parse the ini | flatten it'],
      ['1. parse csv\r\n2. sum the prices\n', 'parse csv | sum the prices'],
      ['parse -> sort | join', 'parse | sort | join'],
      ['split on commas and capitalize each word', 'split on commas | capitalize each word'],
      ['parse toml and deburr the title', 'parse toml | deburr the title'],
      ['parses xml and sorts the keys', 'parses xml | sorts the keys'],
    ],
    'puts functions into the order in which they run': [
      ['count the words after removing the tags', 'removing the tags | count the words'],
      ['after trimming it, make a slug', 'trimming it | make a slug'],
      ['before hashing, lowercase it', 'lowercase it | hashing'],
      ['sort the names before joining them', 'sort the names | joining them'],
      ['make a slug, but first strip tags', 'strip tags | make a slug'],
      ['the hash of the slug of the title', 'the title | the slug | the hash'],
      ['the sum of the unique numbers', 'the unique numbers | the sum'],
    ],
    'keeps one function whole': [
      ['remove leading and trailing spaces', 'remove leading and trailing spaces'],
      ['the days between a start and an end', 'the days between a start and an end'],
      ['the text after the colon', 'the text after the colon'],
      ['the plural of the word', 'the plural of the word'],
      ['join with ", then " and trim', 'join with ", then " | trim'],
      ["drop the user's name, don't sort", "drop the user's name | don't sort"],
      ['format 1,000.5, e.g. as money', 'format 1,000.5, e.g. as money'],
      ['given some yaml, parse it', 'given some yaml, parse it'],
      ['sort them and return the result', 'sort them'],
    ],
  }
  for (const [promise, requests] of Object.entries(cases)) {
    it(promise, () => {
      const found = requests.map(([request]) => [request, splitRequest(request).join(' | ')])
      assert.deepEqual(found, requests)
    })
  }

  it('splits further at prepositions, and then into words', () => {
    assert.deepEqual(splitFurther('convert ini to toml'), ['convert ini', 'toml'])
    assert.deepEqual(splitFurther('checksum of each file'), ['each file', 'checksum'])
    assert.deepEqual(splitFurther('a sorted unique list'), ['sorted', 'unique'])
    assert.deepEqual(splitFurther('flatten it'), [])
  })

  it('loses no word that names a function, however they are joined', () => {
    const word = fc.constantFrom('slug', 'yaml', 'sorting', 'hash', 'größe', 'md5')
    const joint = fc.constantFrom(
      ' ',
      ', ',
      ' and ',
      ' then ',
      ' after ',
      ' of the ',
      '. ',
      ' "',
      "' ",
    )
    const sentence = fc.array(fc.tuple(word, joint), { minLength: 1, maxLength: 12 })
    const namesIn = (text: string) => (text.match(/slug|yaml|sorting|hash|größe|md5/g) ?? []).sort()
    fc.assert(
      fc.property(sentence, pairs => {
        const request = pairs.flat().join('')
        assert.deepEqual(namesIn(splitRequest(request).join(' ')), namesIn(request))
      }),
      { seed: 8 },
    )
  })
})
