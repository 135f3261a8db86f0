import type {
  Match,
  SearchProgress,
  Stage,
} from '../../../../agents/apps/packages/formats/search.ts'
import { counted, note, noteColours, safe, showStatus } from '../../../doors/cli/terminal.ts'
import { labelOf } from '../search-wording.ts'

/** Later hits are only counted until the answer, or an audit would be printed twice. */
const earlyHits = 20

const doings: Record<Stage, string> = {
  index: 'still indexing',
  where: 'judged',
  grep: 'read',
  trial: 'tried',
}

/** Shows the search agents' journey and their first hits, a line for each as it happens. */
export function followSearch(): (news: SearchProgress) => void {
  const startedAt = performance.now()
  /** What is known of each peer that has not answered yet. */
  const ahead = new Map<string, string>()
  const hits = new Set<string>()

  function showHit(peer: string, match: Match): void {
    const { name, version, importLine, call, lines: [first] = [] } = match
    const key = `${name}@${version} ${match.export} ${match.file}`
    if (hits.has(key) || hits.add(key).size > earlyHits) return
    const detail = call
      ? `${importLine?.replace(/;$/, '')}; ${call}`
      : first && `${first.file}:${first.line}`
    const text = safe(`${labelOf(match)} at ${peer}${detail ? `: ${detail}` : ''}`)
    note(`  ${noteColours.cyan('+')} ${text.replace(/\s+/g, ' ')}`)
  }

  return news => {
    if (news.kind === 'sent') {
      for (const peer of news.itinerary) ahead.set(peer, peer)
      note(`${noteColours.bold(news.agent)} sets out: ${news.itinerary.join(' → ')}`)
    } else if (news.kind === 'found') {
      for (const match of news.matches) showHit(news.peer, match)
    } else if (news.kind === 'working') {
      const done = news.stage === 'index' ? '' : `${news.done} `
      ahead.set(news.peer, `${news.peer} (${done}${doings[news.stage]})`)
    } else {
      ahead.delete(news.peer)
      const elapsed = noteColours.dim(`${Math.round(performance.now() - startedAt)} ms`)
      note(
        news.kind === 'visited'
          ? `  ${noteColours.green('✓')} ${news.peer}: ${news.more ? 'over ' : ''}${counted(news.matches, 'match', 'matches')} ${elapsed}`
          : `  ${noteColours.yellow('✗')} ${news.peer}: ${safe(news.reason)}`,
      )
    }
    const soFar = hits.size > 0 ? `; ${counted(hits.size, 'hit')} so far` : ''
    if (ahead.size > 0) showStatus(`  … ${[...ahead.values()].join(', ')}${soFar}`)
  }
}
