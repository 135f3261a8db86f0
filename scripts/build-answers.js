// Writes dist/answers.json: a JSON Schema for what each operation answers, read from its type.
//
// Most of those types are inferred, so only the compiler's checker knows them. The libraries for this
// job read declarations instead, or bring a compiler of their own.
import { writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import ts from 'typescript'

const source = 'node/doors/api/answers.ts'
const { TypeFlags, SymbolFlags } = ts
const absent = TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never

export function buildAnswers() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile)
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve('.'))
  const program = ts.createProgram([source], options)
  const checker = program.getTypeChecker()
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(source)))
    .find(({ name }) => name === 'Answers')
  const { schemaOf, components } = describer(checker)
  const operations = {}
  for (const operation of checker.getDeclaredTypeOfSymbol(exported).getProperties()) {
    const { properties } = schemaOf(checker.getTypeOfSymbol(operation), operation.name)
    operations[operation.name] = properties
  }
  writeFileSync('dist/answers.json', JSON.stringify({ operations, components }))
}

/** Describes what `JSON.stringify` makes of a type's values, and throws where it would lose data. */
function describer(checker) {
  /** Types that contain themselves, which can only be written by reference. */
  const components = {}
  const names = new Map()
  const open = new Set()

  function schemaOf(type, path) {
    if (open.has(type) && !names.has(type)) {
      const name = (type.aliasSymbol ?? type.symbol)?.name.replace(/^_+/, '') ?? 'Value'
      const isTaken = [...names.values()].includes(name)
      names.set(type, isTaken ? `${name}${names.size}` : name)
    }
    if (!names.has(type)) {
      open.add(type)
      const schema = spelledOut(type, path)
      open.delete(type)
      if (!names.has(type)) return schema
      components[names.get(type)] = schema
    }
    return { $ref: `#/components/schemas/${names.get(type)}` }
  }

  function spelledOut(type, path) {
    const is = flags => (type.flags & flags) !== 0
    if (is(TypeFlags.Any | TypeFlags.Unknown)) return {}
    if (is(absent)) return false
    if (is(TypeFlags.Null)) return { type: 'null' }
    if (is(TypeFlags.Boolean)) return { type: 'boolean' }
    if (is(TypeFlags.BooleanLiteral))
      return { type: 'boolean', enum: [checker.typeToString(type) === 'true'] }
    if (type.isUnion()) return unionOf(type.types, path)
    if (type.isStringLiteral() || type.isNumberLiteral())
      return { type: typeof type.value, enum: [type.value] }
    if (is(TypeFlags.StringLike)) return { type: 'string' }
    if (is(TypeFlags.NumberLike)) return { type: 'number' }
    const branded = type.isIntersection() && type.types.find(it => !(it.flags & TypeFlags.Object))
    if (branded && !(branded.flags & TypeFlags.NonPrimitive)) return schemaOf(branded, path)
    if (checker.isArrayType(type) || checker.isTupleType(type)) return arrayOf(type, path)
    const isData = is(TypeFlags.Object | TypeFlags.Intersection | TypeFlags.NonPrimitive)
    if (isData && type.getCallSignatures().length === 0) return objectOf(type, path)
    throw new Error(`The answer ${path} has the type ${checker.typeToString(type)}, not JSON.`)
  }

  function unionOf(types, path) {
    const distinct = new Map()
    for (const schema of types.map(type => schemaOf(type, path)).filter(Boolean)) {
      const key = schema.enum ? schema.type : JSON.stringify(schema)
      const values = schema.enum && [...(distinct.get(key)?.enum ?? []), ...schema.enum]
      const isEither = schema.type === 'boolean' && values?.length === 2
      distinct.set(key, isEither ? { type: 'boolean' } : { ...schema, enum: values })
    }
    const anyOf = [...distinct.values()]
    return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? false)
  }

  function arrayOf(type, path) {
    // In an array, `undefined` is written as `null`.
    const items = checker.getTypeArguments(type).map(item => {
      const schema = schemaOf(item, `${path}[]`)
      return item.isUnion() && mayBeAbsent(item) ? { anyOf: [schema, { type: 'null' }] } : schema
    })
    if (checker.isArrayType(type)) return { type: 'array', items: items[0] }
    const { fixedLength, minLength } = type.target
    const rest = items.slice(fixedLength)
    return {
      type: 'array',
      ...(fixedLength > 0 && { prefixItems: items.slice(0, fixedLength) }),
      items: rest.length > 0 && { anyOf: rest },
      minItems: minLength,
    }
  }

  /** It admits other fields, since a later release may add some. */
  function objectOf(type, path) {
    const properties = {}
    const required = []
    for (const property of checker.getPropertiesOfType(type)) {
      const { name, flags } = property
      const value = checker.getTypeOfSymbol(property)
      const schema = schemaOf(value, `${path}.${name}`)
      if (!schema) continue
      const description = ts.displayPartsToString(property.getDocumentationComment(checker))
      properties[name] = description ? { ...schema, description } : schema
      if (!(flags & SymbolFlags.Optional) && !mayBeAbsent(value)) required.push(name)
    }
    const [index] = checker.getIndexInfosOfType(type)
    return {
      type: 'object',
      properties,
      ...(required.length > 0 && { required }),
      ...(index && { additionalProperties: schemaOf(index.type, `${path}.*`) }),
    }
  }

  return { schemaOf, components }
}

function mayBeAbsent(type) {
  if (type.isUnion()) return type.types.some(mayBeAbsent)
  return (type.flags & (absent | TypeFlags.Any | TypeFlags.Unknown)) !== 0
}
