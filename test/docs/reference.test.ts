import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { referencePages } from '../../scripts/reference/pages.ts'

describe('the references', () => {
  let pages: Map<string, string>

  before(async () => {
    pages = await referencePages()
  })

  it('say what the code says, and else `npm run reference` mends them', () => {
    for (const [path, text] of pages) assert.equal(readFileSync(path, 'utf8'), text, path)
  })

  it('show commands with their options, and values with their units and reasons', () => {
    const page = (name: string) => pages.get(`docs/reference/${name}.md`)!
    assert.match(page('commands'), /^### are owner export$/m)
    assert.match(page('commands'), /^ {2}--evacuate /m)
    assert.match(page('limits'), /^\| `computeMs` \| 5 s \| CPU time\./m)
    assert.match(page('limits'), /^\| `fullInbox` \| letters 2,000, bytes 16 MiB \|/m)
    assert.match(page('settings'), /^\| `access.arrive` \| `"guest"` \| The lowest level/m)
    assert.match(page('metrics'), /^\| `are_hops_total` \| `direction` \|/m)
    assert.match(page('metrics'), /^\| `are_credits_balance` \|/m)
  })
})
