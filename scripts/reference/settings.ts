import { isSection } from '../../node/home/config-format.ts'
import { peerConfig } from '../../node/peer-config.ts'
import { code, table } from './markdown.ts'

export function settingsPage(): string[] {
  return ['## Every setting', table(['Key', 'Default', 'Meaning'], rowsOf(peerConfig.defaults, []))]
}

function rowsOf(section: Record<string, unknown>, above: string[]): string[][] {
  return Object.entries(section).flatMap(([name, value]) => {
    const path = [...above, name]
    const key = path.join('.')
    const meaning = peerConfig.explanations[key] ?? ''
    if (!isSection(value) || peerConfig.isMap(path))
      return [[code(key), code(JSON.stringify(value)), meaning]]
    return [...(meaning ? [[code(key), '', meaning]] : []), ...rowsOf(value, path)]
  })
}
