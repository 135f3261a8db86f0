// The functions that words have found, as a result shows them.
import type { FoundExport, SourceLine } from '../../../../agents/apps/packages/formats/search.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { type Exported, entriesOf, type Method, type Outline, type Parameter } from './exported.ts'
import { functionLimits } from './limits.ts'

/** `places` are in the list of the package's entries. What cannot be imported is shown as a line. */
export function foundFunctions(
  outline: Outline,
  typed: Exported[],
  places: number[],
): { exports: FoundExport[]; lines?: SourceLine[] } {
  const entries = entriesOf(outline)
  const exports: FoundExport[] = []
  const lines: SourceLine[] = []
  for (const entry of places.flatMap(place => entries[place] ?? [])) {
    if ('passage' in entry) {
      const { file, line, text } = entry.passage
      lines.push({ file, line, text })
      continue
    }
    const { export: name, subpath } = entry.exported
    const exported =
      typed.find(it => it.export === name && it.subpath === subpath) ?? entry.exported
    const method =
      entry.method && (exported.methods.find(it => it.name === entry.method?.name) ?? entry.method)
    exports.push(shown(exported, method))
  }
  return lines.length > 0 ? { exports, lines } : { exports }
}

function shown(exported: Exported, method: Method | undefined): FoundExport {
  const { summary, file, line } = method ?? exported
  const signature = signatureOf(exported, method)
  return {
    export: exported.export,
    ...(method && { method: method.name }),
    ...(signature && { signature: oneLine(signature, functionLimits.signatureChars) }),
    ...(summary && { summary }),
    ...{ importLine: exported.importLine, file, line },
  }
}

/** As it is called after its import line. */
function signatureOf(
  { reference, kind, signatures }: Exported,
  method: Method | undefined,
): string | undefined {
  if (kind === 'value') return undefined
  const [first] = method?.signatures ?? signatures
  const parameters =
    first?.parameters.map(parameterText).join(', ') ?? (kind === 'class' && !method ? '' : '…')
  const returns = first?.returns ? `: ${first.returns}` : ''
  if (method)
    return `${kind === 'class' ? 'new ' : ''}${reference}(…).${method.name}(${parameters})${returns}`
  return kind === 'class'
    ? `new ${reference}(${parameters})`
    : `${reference}(${parameters})${returns}`
}

function parameterText({ name, type, optional, rest }: Parameter): string {
  return `${rest ? '...' : ''}${name}${optional ? '?' : ''}${type ? `: ${type}` : ''}`
}
