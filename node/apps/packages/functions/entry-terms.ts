// The terms by which words find a function.
import type { Terms } from '../warehouse/ranking.ts'
import { contentWordsOf, labelTerms, partsOfName, stemOf, wordsOf } from '../warehouse/terms.ts'
import type { OutlineEntry } from './exported.ts'
import { functionLimits } from './limits.ts'

export function termsOf(entry: OutlineEntry): Terms {
  if ('passage' in entry) {
    const { name, file, text, details } = entry.passage
    const prose = name === undefined ? { summary: stems(text) } : named(name)
    return { ...prose, details: stems(details, Infinity), scope: stems(withoutEnding(file)) }
  }
  const { exported, method } = entry
  const { signatures, summary, details } = method ?? exported
  const path = exported.reference.split('.')
  // The variable that holds a default export is named after its package, which counts already.
  const owners = [
    ...path.slice(exported.keys[0] === 'default' && !method ? 1 : 0),
    ...(method ? [method.name] : []),
  ]
  const name = owners.pop()?.replace(/^default$/, '') || (path[0] ?? '')
  const parameters = signatures.flatMap(it => it.parameters)
  const inSignature = parameters.flatMap(it => [
    it.name,
    it.type,
    ...(it.options ?? []).map(option => option.name),
  ])
  return {
    ...named(name),
    scope: stems(
      [withoutEnding(exported.subpath), ...owners.filter(it => it !== 'default')].join(' '),
    ),
    summary: stems(summary, Infinity),
    details: stems(details),
    signature: stems([...inSignature, signatures[0]?.returns].join(' ')),
  }
}

function named(name: string): Terms {
  return {
    name: labelTerms([name]),
    nameParts: [...new Set(partsOfName(name).map(stemOf))].join(' '),
    wholeName: stemOf(wordsOf(name).join('')),
  }
}

function stems(text: string, most: number = functionLimits.detailWords): string {
  const words = contentWordsOf(text).filter(word => word.length > 1 && !/^\d+$/.test(word))
  return [...new Set(words.map(stemOf))].slice(0, most).join(' ')
}

function withoutEnding(file: string): string {
  return file.replace(/\.[cm]?[jt]sx?$/, '')
}
