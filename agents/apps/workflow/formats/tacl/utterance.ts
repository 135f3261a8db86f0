// What the sentences of a text tell and ask.
import { Aliases, isAlias } from './aliases.ts'
import { type Entity, entityKey, isGround, membersOf, type Statement, valueFact } from './entity.ts'
import { TaclError } from './error.ts'
import { taclLimits } from './limits.ts'
import { type Stamp, stampIn } from './stamp.ts'
import { asValue, attributes, isRelation } from './vocabulary.ts'

export interface Utterance {
  /** The text's first stamp. */
  stamp?: Stamp
  /** With lists multiplied out. Each has the stamp of the nearest braces that have one. */
  told: { fact: Entity; stamp?: Stamp }[]
  /** As they were written, except that an attribute's value is joined to its owner. */
  asked: Entity[]
}

/** `known` holds the aliases that were told before. */
export function utteranceOf(sentences: Entity[], known: Entity[] = []): Utterance {
  const utterance: Utterance = { told: [], asked: [] }
  let aliasCount = 0
  const toldAliases = (items: Entity[]): Entity[] =>
    items.flatMap(item => {
      if (item.mark === '?') return []
      if (item.kind === 'context') return toldAliases(item.items)
      if (!isAlias(item) || !isGround(item)) return []
      const facts = singleFacts(item)
      aliasCount += facts.length
      if (aliasCount > taclLimits.facts) throw tooManyFacts(item)
      return facts
    })
  const aliases = new Aliases(known, toldAliases(sentences))
  let chars = 0

  function tell(entity: Entity, stamp: Stamp | undefined): void {
    for (const fact of singleFacts(aliases.normal(entity))) {
      chars += entityKey(fact).length
      if (utterance.told.push({ fact, stamp }) > taclLimits.facts || chars > taclLimits.factsChars)
        throw tooManyFacts(entity)
    }
  }

  function hear(items: Entity[], inBraces: boolean, allAsk: boolean, outer?: Stamp): void {
    const stamps = items.map(stampIn)
    const stamp = stamps.find(Boolean) ?? outer
    utterance.stamp ??= stamp
    const asks = (item: Entity): boolean =>
      allAsk || item.mark === '?' || (item.kind !== 'context' && !isGround(item))
    const said = items.filter((_, index) => !stamps[index])
    for (const item of inBraces ? withValuesJoined(said, asks) : said) {
      if (item.kind === 'context') hear(item.items, true, asks(item), stamp)
      else if (asks(item)) utterance.asked.push(item)
      else tell(item, stamp)
    }
  }

  hear(sentences, false, false)
  return utterance
}

/** Reads `T have status. Status be ready.` as `T have (status be ready).` */
function withValuesJoined(items: Entity[], asks: (item: Entity) => boolean): Entity[] {
  const owners = new Map<string, Statement>()
  const asking = new Set(items.filter(asks))
  const absorbed = new Set<Entity>()
  const joined = items.flatMap((item): Entity[] => {
    if (item.kind === 'statement' && isRelation(item.relation, 'have')) {
      const keys = membersOf(item.object).map(entityKey)
      for (const key of keys) if (attributes.has(key)) owners.set(key, item)
    }
    const said = asValue(item)
    const owner = said && owners.get(entityKey(said.attribute))
    if (!said || !owner || item.kind !== 'statement') return [item]
    const value = { ...valueFact(owner.subject, said.attribute, said.value), at: item.at }
    if (asking.has(item) || asking.has(owner)) {
      if (owner.object.kind === 'term') absorbed.add(owner)
      return [{ ...value, mark: '?' }]
    }
    // `Tom be actor` is true by itself, and `status be ready` is not.
    return said.value === item.subject ? [item, value] : [value]
  })
  return joined.filter(item => !absorbed.has(item))
}

/** A list stands for each of its items, except after `require`, where it is an and-join. */
export function singleFacts(entity: Entity): Entity[] {
  if (entity.kind !== 'statement') return [entity]
  const isHaving = isRelation(entity.relation, 'have')
  const subjects = listed(entity.subject)
  let objects = isRelation(entity.relation, 'require') ? [entity.object] : listed(entity.object)
  if (isHaving) objects = membersOf(entity.object).flatMap(singleValues)
  if (subjects.length * objects.length > taclLimits.facts) throw tooManyFacts(entity)
  if (subjects[0] === entity.subject && objects[0] === entity.object) return [entity]
  return subjects.flatMap(subject => objects.map(object => ({ ...entity, subject, object })))
}

function singleValues(entity: Entity): Entity[] {
  const said = asValue(entity)
  if (!said || entity.kind !== 'statement') return listed(entity)
  if (said.value === entity.object && said.value.kind !== 'context') return [entity]
  return listed(said.value).map(object => ({ ...entity, subject: said.attribute, object }))
}

function listed(entity: Entity): Entity[] {
  const isList =
    entity.kind === 'context' &&
    entity.items.length > 0 &&
    entity.items.every(item => item.kind !== 'statement')
  return isList ? entity.items.flatMap(listed) : [entity]
}

function tooManyFacts({ at }: Entity): TaclError {
  const { facts, factsChars } = taclLimits
  return new TaclError(
    `A text may come to ${facts} facts, of ${factsChars} characters. Split it.`,
    at,
  )
}
