import assert from 'node:assert/strict'
import { allPages } from './pages.ts'

describe('the manual', () => {
  const manual = allPages.filter(({ path }) => /^(README|docs\/[^/]+)\.md$/.test(path))

  it('has at most 16 pages, the README included', () => {
    assert.ok(manual.length > 1 && manual.length <= 16, `It has ${manual.length}.`)
  })

  it('has at most 20,000 words, as wc counts them', () => {
    const words = manual.flatMap(page => page.source.match(/\S+/g) ?? []).length
    assert.ok(words <= 20_000, `It has ${words}.`)
  })
})
