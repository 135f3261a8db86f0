import type { SearchAnswer, SearchProgress } from '../../../agents/formats/search.ts'
import { counted, note, noteColours, safe, showStatus, table } from './terminal.ts'

/** Shows the search agent's journey, a line for each stop as it happens. */
export function followSearch(): (news: SearchProgress) => void {
  const startedAt = performance.now()
  let ahead: string[] = []
  return news => {
    if (news.kind === 'sent') {
      ahead = news.itinerary
      note(`${noteColours.bold(news.agent)} sets out: ${ahead.join(' → ')}`)
    } else {
      ahead = ahead.filter(peer => peer !== news.peer)
      const elapsed = noteColours.dim(`${Math.round(performance.now() - startedAt)} ms`)
      note(
        news.kind === 'visited'
          ? `  ${noteColours.green('✓')} ${news.peer}: ${counted(news.matches, 'match', 'matches')} ${elapsed}`
          : `  ${noteColours.yellow('✗')} ${news.peer}: ${safe(news.reason)}`,
      )
    }
    if (ahead.length > 0) showStatus(`  … ${ahead[0]}`)
  }
}

export function showResults({ results, visited }: SearchAnswer): void {
  if (process.stdout.isTTY) note('')
  const rows = results.map(({ name, version, peers, description }) => [
    name,
    version,
    peers.join(','),
    description,
  ])
  table(['NAME', 'VERSION', 'PEERS', 'DESCRIPTION'], rows)
  if (rows.length === 0) note(`Nothing was found on ${counted(visited.length, 'peer')}.`)
}
