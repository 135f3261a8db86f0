import { warehouseLimits } from './limits.ts'
import { contentWordsOf, stemOf } from './terms.ts'

/** All that is kept of a README: its distinct words, joined by spaces, in three ranks. */
export interface ReadmeWords {
  /** The opening, which says what the package is for. */
  lead: string
  /** What it keeps coming back to. */
  topics: string
  mentions: string
}

const leadWords = 40
const topicWords = 25
const topicRepeats = 3

/** Images, link targets, addresses and tags. The bounds keep the match linear on odd input. */
const markup = /!\[[^\]\n]{0,200}\]|\]\([^)\s]{0,500}\)|https?:\/\/\S+|<[^<>]{0,500}>|^\[.*\]:.*/gm

export function readmeWordsOf(readme: string): ReadmeWords {
  const words = contentWordsOf(readme.replace(markup, ' ')).filter(word => !/^\d+$/.test(word))
  const byStem = new Map<string, { word: string; count: number }>()
  for (const word of words) {
    const stem = stemOf(word)
    const tally = byStem.get(stem) ?? { word, count: 0 }
    tally.count++
    byStem.set(stem, tally)
  }
  const ranked = [...byStem.values()].sort((a, b) => b.count - a.count)
  const topics = ranked.slice(0, topicWords).filter(({ count }) => count >= topicRepeats)
  const mentions = ranked.slice(topics.length, warehouseLimits.readmeWords)
  return {
    lead: [...new Set(words.slice(0, leadWords))].join(' '),
    topics: topics.map(({ word }) => word).join(' '),
    mentions: mentions.map(({ word }) => word).join(' '),
  }
}
