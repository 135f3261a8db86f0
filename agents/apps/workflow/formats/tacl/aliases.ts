import { type Entity, entityKey, type Statement, term } from './entity.ts'
import { TaclError } from './error.ts'
import { builtInRelations, isRelation } from './vocabulary.ts'

export function isAlias(entity: Entity): entity is Statement {
  return entity.kind === 'statement' && isRelation(entity.relation, 'alias')
}

/** Which spellings mean one relation: the built-in ones, and those joined by `needs alias require`. */
export class Aliases {
  private readonly meanings = new Map<string, string>()

  /** Of two held aliases that clash, as two told at one moment may, the first counts. */
  constructor(held: Entity[], told: Entity[] = []) {
    for (const alias of held.filter(isAlias)) this.join(alias)
    for (const alias of told.filter(isAlias)) {
      const fault = this.join(alias)
      if (fault) throw new TaclError(fault, alias.at)
    }
  }

  /** The key of the relation's main spelling. */
  meaningOf(relation: Entity): string {
    const passed: string[] = []
    let key = entityKey(relation)
    for (let next = this.meanings.get(key); next !== undefined; next = this.meanings.get(key)) {
      passed.push(key)
      key = next
    }
    for (const spelling of passed) this.meanings.set(spelling, key)
    return builtInRelations.get(key) ?? key
  }

  /** With main spellings throughout, and `a follow b` as `b precede a`. */
  normal(entity: Entity): Entity {
    if (entity.kind === 'context') {
      const items = entity.items.map(item => this.normal(item))
      return items.every((item, at) => item === entity.items[at]) ? entity : { ...entity, items }
    }
    if (entity.kind !== 'statement') return entity
    const subject = this.normal(entity.subject)
    const object = this.normal(entity.object)
    const meaning = this.meaningOf(entity.relation)
    if (meaning === 'follow') {
      return { ...entity, subject: object, relation: term('precede'), object: subject }
    }
    const relation = meaning === entityKey(entity.relation) ? entity.relation : term(meaning)
    const isSame =
      subject === entity.subject && relation === entity.relation && object === entity.object
    return isSame ? entity : { ...entity, subject, relation, object }
  }

  /** Returns why not, if it cannot. */
  private join({ subject, object }: Statement): string | undefined {
    if (subject.kind !== 'term' || object.kind !== 'term')
      return 'An alias joins two names, as in: needs alias require.'
    const [one, other] = [this.meaningOf(subject), this.meaningOf(object)]
    if (one === other) return undefined
    if (one === 'alias' || other === 'alias') return '"alias" takes no alias.'
    if (!builtInRelations.has(one)) this.meanings.set(one, other)
    else if (!builtInRelations.has(other)) this.meanings.set(other, one)
    else return `This would make "${one}" and "${other}" one relation.`
    return undefined
  }
}
