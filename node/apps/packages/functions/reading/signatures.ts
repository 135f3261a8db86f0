// A function's parameters, from its types, its doc comment and its code, in that order of trust.
import type { Node } from '@babel/types'
import type { Spec } from 'comment-parser'
import { oneLine } from '../../warehouse/manifest.ts'
import type { Option, Parameter, Signature } from '../exported.ts'
import { functionLimits } from '../limits.ts'
import { type Doc, docOf, plainText } from './doc-comment.ts'
import { commentAbove, nameOf, sourceOf } from './script.ts'
import type { Typed, Types } from './types.ts'
import type { Callable, Value } from './value.ts'

const optionsName = /opt(ion)?s?$|config|settings/i
const optionInUse = /\b(?:options?|opts?|config|settings)\??\.([a-z]\w{1,40})\b(?!\()/g

export function signaturesOf(value: Value, doc: Doc, types: Types): Signature[] {
  const documented = documentedIn(doc)
  const coded = value.callables.slice(0, functionLimits.overloads).map(it => codedIn(it, types))
  const [first] = coded
  if (first?.returns || first?.parameters.some(({ type }) => type)) return coded
  // A comment also knows of parameters that the code takes from `arguments`.
  const isFuller = documented.length >= (value.isWrapped ? 0 : (first?.parameters.length ?? 0))
  if (documented.length > 0 && isFuller) {
    const parameters = documented.map((it, at) => ({
      ...it,
      options: it.options ?? first?.parameters[at]?.options,
    }))
    return [{ parameters, returns: cut(doc.returns) }]
  }
  return coded.map(({ parameters }) => ({
    parameters: parameters.map(it => documented.find(({ name }) => name === it.name) ?? it),
    returns: cut(doc.returns),
  }))
}

function codedIn(callable: Callable, types: Types): Signature {
  const { node, scope } = callable
  const parts = node as {
    params?: Node[]
    parameters?: Node[]
    returnType?: Node
    typeAnnotation?: Node
  }
  const parameters = (parts.params ?? parts.parameters ?? [])
    .filter(parameter => nameOf(parameter) !== 'this')
    .slice(0, functionLimits.parameters)
    .map(parameter => parameterOf(parameter, callable, types))
  const returns = annotated(parts.returnType ?? parts.typeAnnotation)
  return { parameters, returns: returns && sourceOf(scope.script, returns) }
}

function parameterOf(node: Node, owner: Callable, types: Types): Parameter {
  const { scope } = owner
  if (node.type === 'TSParameterProperty') return parameterOf(node.parameter, owner, types)
  if (node.type === 'AssignmentPattern')
    return { ...parameterOf(node.left, owner, types), optional: true }
  const rest = node.type === 'RestElement'
  const unnamed = node.type === 'ObjectPattern' ? 'options' : 'values'
  const name = oneLine(nameOf(rest ? node.argument : node) ?? unnamed, functionLimits.nameChars)
  const type = annotated('typeAnnotation' in node ? node.typeAnnotation : undefined)
  const alias = type && types.aliased({ node: type, scope })
  const resolved = alias && sourceOf(alias.scope.script, alias.node)
  const declared = type ? declaredOptions({ node: type, scope }, name, types) : []
  const options = declared.length > 0 ? declared : usedOptions(node, name, owner)
  return {
    name,
    type: type && sourceOf(scope.script, type),
    resolved: resolved?.endsWith('…') ? undefined : resolved,
    optional: ('optional' in node && node.optional === true) || undefined,
    rest: rest || undefined,
    options: options.length > 0 ? options.slice(0, functionLimits.options) : undefined,
  }
}

function declaredOptions(typed: Typed, parameter: string, types: Types): Option[] {
  const fields = types
    .membersOf(typed)
    .flatMap(({ node, scope }) => (node.type === 'TSPropertySignature' ? { node, scope } : []))
  if (!optionsName.test(parameter) && !fields.every(({ node }) => node.optional)) return []
  const options = new Map<string, Option>()
  for (const { node, scope } of fields.slice(0, functionLimits.options)) {
    const name = nameOf(node.key, node.computed ?? false)
    const type = annotated(node.typeAnnotation)
    if (name === undefined || options.has(name)) continue
    const shown = type && (types.aliased({ node: type, scope }) ?? { node: type, scope })
    const summary = docOf(commentAbove(scope.script, node)).summary || undefined
    options.set(name, { name, type: shown && sourceOf(shown.scope.script, shown.node), summary })
  }
  return [...options.values()]
}

function usedOptions(parameter: Node, name: string, { node, scope }: Callable): Option[] {
  if (parameter.type === 'ObjectPattern') {
    const names = parameter.properties.map(part =>
      'key' in part ? nameOf(part.key, part.computed) : undefined,
    )
    return names.flatMap(key => (key === undefined ? [] : { name: key }))
  }
  if (!optionsName.test(name)) return []
  const uses = scope.script.text.slice(node.start ?? 0, node.end ?? 0).matchAll(optionInUse)
  return [...new Set([...uses].map(([, key = '']) => key))].map(key => ({ name: key }))
}

function documentedIn({ parameters }: Doc): Parameter[] {
  const optionsOf = ({ name }: Spec): Option[] =>
    parameters
      .filter(tag => tag.name.startsWith(`${name}.`))
      .slice(0, functionLimits.options)
      .map(tag => ({
        name: tag.name.slice(name.length + 1),
        type: cut(tag.type),
        summary: oneLine(
          plainText(tag.description).replace(/^- /, ''),
          functionLimits.summaryChars,
        ),
      }))
  return parameters
    .filter(({ name }) => /^[\w$]{1,80}$/.test(name))
    .slice(0, functionLimits.parameters)
    .map(tag => {
      const options = optionsOf(tag)
      const rest = tag.type.startsWith('...')
      return {
        name: tag.name,
        type: cut(tag.type.replace(/^\.\.\.|=$/g, '')),
        optional: (!rest && (tag.optional || tag.type.endsWith('='))) || undefined,
        rest: rest || undefined,
        options: options.length > 0 ? options : undefined,
      }
    })
}

function annotated(node: Node | null | undefined): Node | undefined {
  const isAnnotation = node?.type === 'TSTypeAnnotation' || node?.type === 'TypeAnnotation'
  return isAnnotation ? node.typeAnnotation : undefined
}

function cut(type: string | undefined): string | undefined {
  return oneLine(type ?? '', functionLimits.typeChars) || undefined
}
