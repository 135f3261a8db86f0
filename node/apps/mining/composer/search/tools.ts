// The functions that a search may call, each with how well it matches the request.
import type { Callee } from '../../../../../agents/apps/mining/formats/program.ts'
import type { PackageInfo } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import type { Exported } from '../../../packages/functions/exported.ts'
import type { Catalogue, Offer, OptionNote, Plan } from '../../../packages/trial/messages.ts'
import { type Basic, basics } from '../code/basics.ts'
import type { SearchRequest } from '../request.ts'
import { type Strengths, strongest, type Wording } from '../words/wording.ts'
import { type Overload, overloadsOf } from './declared-types.ts'
import { crowdsIn, priorOf } from './prior.ts'

export interface Module {
  plan: Plan
  /** A place among the package's modules. */
  at: number
}

export interface Option extends OptionNote {
  strengths: Strengths
}

/** A package, as one search sees it. */
export interface Supplier {
  /** By part: its place among the candidates. */
  ranks: (number | undefined)[]
  /** Its place for a part that does not name it. */
  rankElsewhere: number
  options: Option[]
  tools: Tool[]
}

export interface Tool {
  id: string
  callee: Callee
  /** To be called on a new instance of the callee. */
  method?: string
  strengths: Strengths
  /** The same by its own and its package's words alone, without what was recommended for a part. */
  stated?: Strengths
  /** What its types allow. Absent or empty if they are not known. */
  overloads?: Overload[]
  /** Of an export: the logarithm of how likely it is, before any word is matched. */
  prior: number
  arity: number
  module?: Module
  supplier?: Supplier
  basic?: Basic
}

export interface Stocked {
  info: PackageInfo
  plan: Plan
  catalogue: Catalogue
  exports: Exported[]
  standing: Omit<Supplier, 'options' | 'tools'>
}

const strangeWordCost = 0.3
const methodsPerClass = 16
/** The name and description of a package with no more functions than this speak for each. */
const smallPackage = 12

export function toolsOf(stocked: Stocked, wording: Wording, request: SearchRequest): Tool[] {
  const { info, plan, catalogue, exports, standing } = stocked
  const { name, version, description, keywords } = info
  const options = catalogue.options.map(option => ({
    ...option,
    strengths: strongest(wording.inName(option.name, 1), wording.inProse(option.summary, 0.4)),
  }))
  const supplier: Supplier = { ...standing, options, tools: [] }
  const aboutPackage = (share: number): Strengths =>
    strongest(
      wording.inName(name.replace(/^@.*\//, ''), share),
      wording.inProse(description, share * 0.65),
      wording.inProse(keywords.join(' '), share * 0.5),
    )
  const crowds = crowdsIn(catalogue.offers)
  const ofMain = aboutPackage(1)
  const ofOthers = aboutPackage((crowds[0] ?? 0) <= smallPackage ? 0.9 : 0.7)
  const modules: Module[] = []
  const declared = new Map(exports.map(exported => [exported.export, exported]))

  function toolOf(offer: Offer, method?: string): Tool {
    const { subpath, keys, module: at } = offer
    const isMain = offer.export === 'default'
    const ownName = [isMain ? '' : offer.export, method ?? ''].join(' ')
    const names = [offer.export, ...offer.aliases, method ?? '']
    modules[at] ??= { plan, at }
    const stated = strongest(
      isMain || (offer.aliases.includes('default') && !method) ? ofMain : ofOthers,
      wording.inName(`${ownName} ${offer.aliases.join(' ')}`.replace(/\bdefault\b/g, ''), 1),
      wording.inProse(offer.summary, 0.5),
    )
    const exported = declared.get(offer.export)
    const described = method ? exported?.methods.find(it => it.name === method) : exported
    return {
      id: `${name} ${keys.join('.')} ${at} ${method ?? ''}`,
      callee: {
        ...{ kind: 'export', name, version, export: offer.export, subpath, keys },
        ...(method !== undefined && { isClass: true }),
      },
      ...(method !== undefined && { method }),
      stated,
      strengths: strongest(stated, recommended(names, wording, request)),
      overloads: overloadsOf(described?.signatures ?? []),
      prior: priorOf(offer, method, crowds) - strangeWordCost * wording.strangeWordsIn(ownName),
      arity: method ? 1 : offer.arity,
      module: modules[at],
      supplier,
    }
  }

  supplier.tools = catalogue.offers.flatMap(offer => {
    const bySuitability = (a: string, b: string): number =>
      wording.inName(b, 1).size - wording.inName(a, 1).size
    const methods = offer.methods.toSorted(bySuitability).slice(0, methodsPerClass)
    return [...(offer.isCallable ? [toolOf(offer)] : []), ...methods.map(it => toolOf(offer, it))]
  })
  return supplier.tools
}

export function basicTools(wording: Wording): Tool[] {
  return [...basics].map(([name, basic]) => ({
    ...memberTool({ kind: 'basic', name }, wording),
    strengths: wording.inProse(basic.words, 0.9),
    basic,
  }))
}

export function memberTool(callee: Exclude<Callee, { kind: 'export' }>, wording: Wording): Tool {
  const strengths = wording.inName(callee.name ?? '', 1)
  return { id: `${callee.kind} ${callee.name}`, callee, strengths, prior: 0, arity: 0 }
}

/** A function that is named among a part's synonyms matches all of that part a little. */
function recommended(names: string[], { terms }: Wording, { parts }: SearchRequest): Strengths {
  const ends = names.map(name => name.replace(/^.*[./]/, ''))
  const places = parts.map(({ synonyms }) => synonyms.findIndex(word => ends.includes(word)))
  return new Map(
    terms
      .filter(({ part }) => (places[part] ?? -1) >= 0)
      .map(term => [term, 0.45 / (1 + (places[term.part] ?? 0) / 8)]),
  )
}
