// Follows the statements that run when a module loads, to learn which functions end up where.
// It takes both branches of each `if`, which is how it gets through a UMD wrapper.
import type {
  CallExpression,
  Class,
  Node,
  ObjectExpression,
  TSModuleDeclaration,
} from '@babel/types'
import { functionLimits } from '../limits.ts'
import { commentAbove, lineOf, nameOf } from './script.ts'
import type { Types } from './types.ts'
import { functionOf, lazily, Scope, Value } from './value.ts'

export interface Surroundings {
  types: Types
  require(scope: Scope, specifier: string): Value | undefined
}

/** What compilers wrap around a `require`, or around the exports that they have gathered. */
const passesOn = /^_*(?:interopRequireWildcard|importStar|toESM|toCommonJS|interopNamespace\w*)\d*$/
const addsDefault = /^_*(?:interopRequireDefault|importDefault|interopDefault\w+)\d*$/

export class Evaluator {
  private depth = 0
  private calls = 0

  constructor(private readonly around: Surroundings) {}

  run(statements: Node[], scope: Scope): void {
    for (const statement of statements) this.hoist(statement, scope)
    for (const statement of statements) this.perform(statement, scope, statement)
  }

  /** A module that is loaded from within a call starts at the top again. */
  runModule(statements: Node[], scope: Scope): void {
    const { depth } = this
    this.depth = 0
    this.run(statements, scope)
    this.depth = depth
  }

  private hoist(statement: Node, scope: Scope): void {
    const node = declarationIn(statement)
    if (node.type === 'FunctionDeclaration' || node.type === 'TSDeclareFunction') {
      const value = functionOf(node, scope)
      value.comment ||= commentAbove(scope.script, statement)
      const name = node.id?.name ?? 'default'
      const overloads = scope.names.get(name)?.callables[0]?.node.type === 'TSDeclareFunction'
      if (!overloads) scope.names.set(name, value)
      // Callers cannot see the signature of the body that follows overloads.
      else if (node.type === 'TSDeclareFunction') scope.names.declare(name, value)
    } else if (node.type === 'TSInterfaceDeclaration' || node.type === 'TSTypeAliasDeclaration') {
      this.around.types.declare(node.id.name, node, scope, false)
    }
  }

  /** `anchor` is the node that the statement's comment stands above. */
  private perform(node: Node | null | undefined, scope: Scope, anchor: Node): void {
    switch (node?.type) {
      case 'ExportNamedDeclaration':
        this.perform(node.declaration, scope, node)
        break
      case 'ExportDefaultDeclaration': {
        const { declaration } = node
        if (/Declar/.test(declaration.type)) this.perform(declaration, scope, node)
        else scope.names.set('default', this.described(declaration, scope, node))
        break
      }
      case 'VariableDeclaration':
        for (const [at, declarator] of node.declarations.entries())
          this.declare(declarator.id, declarator.init, scope, at === 0 ? anchor : declarator)
        break
      case 'ClassDeclaration':
      case 'TSEnumDeclaration':
        scope.names.set(node.id?.name ?? 'default', this.described(node, scope, anchor))
        break
      case 'TSModuleDeclaration':
        this.namespace(node, scope)
        break
      case 'ExpressionStatement':
        this.described(node.expression, scope, anchor)
        break
      case 'ReturnStatement': {
        const value = node.argument && this.evaluate(node.argument, scope)
        if (value && value.kind !== 'unknown') scope.returned ??= value
        break
      }
      case 'IfStatement':
        for (const branch of [node.consequent, node.alternate])
          if (branch) this.perform(branch, scope, branch)
        break
      case 'TryStatement':
        this.run(node.block.body, scope)
        break
      case 'BlockStatement':
        this.run(node.body, scope)
    }
  }

  private declare(id: Node, init: Node | null | undefined, scope: Scope, anchor: Node): void {
    if (id.type === 'ObjectPattern' && init) {
      const whole = this.evaluate(init, scope)
      for (const part of id.properties) {
        if (part.type !== 'ObjectProperty' || part.value.type !== 'Identifier') continue
        scope.names.members.set(part.value.name, () => whole.get(nameOf(part.key, part.computed)))
      }
    }
    if (id.type !== 'Identifier') return
    const value = init
      ? this.described(init, scope, anchor)
      : new Value('unknown', scope.script, anchor)
    const type = id.typeAnnotation
    if (value.isCallable) value.name ??= id.name
    if (type && value.kind === 'unknown')
      scope.names.members.set(
        id.name,
        lazily(() => this.around.types.valueOf({ node: type, scope }, anchor)),
      )
    else scope.names.set(id.name, value)
  }

  private namespace({ id, body }: TSModuleDeclaration, outer: Scope): void {
    if (id.type !== 'Identifier' || body?.type !== 'TSModuleBlock') return
    const scope = new Scope(outer.script, outer)
    this.run(body.body, scope)
    const merged = outer.names.members.get(id.name)
    const whole = lazily(() => {
      const value = merged?.() ?? new Value('object', outer.script, id)
      value.inherit(scope.names)
      return value
    })
    outer.names.members.set(id.name, whole)
  }

  /** A comment above a statement tells of the value that it makes, and not of one that it names. */
  private described(node: Node, scope: Scope, anchor: Node): Value {
    const before = Value.made
    const value = this.evaluate(node, scope)
    if (value.serial > before && value.script === scope.script && !value.comment) {
      value.comment = commentAbove(scope.script, anchor)
      if (value.comment) value.line = lineOf(anchor)
    }
    return value
  }

  private evaluate(node: Node, scope: Scope): Value {
    return this.known(node, scope) ?? new Value('unknown', scope.script, node)
  }

  private known(node: Node, scope: Scope): Value | undefined {
    switch (node.type) {
      case 'Identifier':
        return scope.lookUp(node.name)
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        return functionOf(node, scope)
      case 'ClassDeclaration':
      case 'ClassExpression':
        return this.classOf(node, scope)
      case 'ObjectExpression':
        return this.objectOf(node, scope)
      case 'MemberExpression': {
        const owner = this.known(node.object, scope)
        const name = nameOf(node.property, node.computed)
        return name === 'prototype' && owner?.isCallable ? owner.prototype : owner?.get(name)
      }
      case 'AssignmentExpression': {
        const value = this.evaluate(node.right, scope)
        const { left } = node
        if (left.type === 'Identifier') scope.assign(left.name, value)
        else if (left.type === 'MemberExpression') {
          const name = nameOf(left.property, left.computed)
          if (name !== undefined) this.known(left.object, scope)?.set(name, value)
        }
        return value
      }
      case 'CallExpression':
        return this.call(node, scope)
      case 'NewExpression': {
        const maker = this.known(node.callee, scope)
        if (!maker?.isCallable) return undefined
        const instance = new Value('object', scope.script, node)
        instance.inherit(maker.prototype, 'constructor')
        return instance
      }
      case 'SequenceExpression':
        return node.expressions.map(part => this.known(part, scope)).at(-1)
      case 'LogicalExpression':
        if (node.operator !== '&&') return this.firstKnown([node.left, node.right], scope)
        this.known(node.left, scope)
        return this.known(node.right, scope)
      case 'ConditionalExpression':
        return this.firstKnown([node.consequent, node.alternate], scope)
      case 'UnaryExpression':
        this.known(node.argument, scope)
        return undefined
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
      case 'TSNonNullExpression':
      case 'TSTypeAssertion':
        return this.known(node.expression, scope)
      default:
        return undefined
    }
  }

  private firstKnown(nodes: Node[], scope: Scope): Value | undefined {
    for (const node of nodes) {
      const value = this.known(node, scope)
      if (value && value.kind !== 'unknown') return value
    }
    return undefined
  }

  private objectOf(node: ObjectExpression, scope: Scope): Value {
    const object = new Value('object', scope.script, node)
    for (const part of node.properties) {
      if (part.type === 'SpreadElement') {
        object.inherit(this.known(part.argument, scope))
        continue
      }
      const name = nameOf(part.key, part.computed)
      if (name === undefined) continue
      if (part.type === 'ObjectProperty') object.set(name, this.described(part.value, scope, part))
      else if (part.kind === 'method') object.set(name, functionOf(part, scope))
      else if (part.kind === 'get') this.addGetter(object, name, functionOf(part, scope))
    }
    return object
  }

  private classOf(node: Class, scope: Scope): Value {
    const made = new Value('class', scope.script, node)
    made.name = node.id?.name
    for (const part of node.body.body) {
      const isMethod = part.type === 'ClassMethod' || part.type === 'TSDeclareMethod'
      if (!isMethod && part.type !== 'ClassProperty') continue
      const name = nameOf(part.key, part.computed ?? false)
      if (name === undefined || (part.accessibility ?? 'public') !== 'public') continue
      const owner = part.static ? made : made.prototype
      if (isMethod && part.kind === 'constructor') made.callables.push({ node: part, scope })
      else if (isMethod && part.kind === 'method') owner.declare(name, functionOf(part, scope))
      else if (!isMethod && part.value) owner.set(name, this.described(part.value, scope, part))
    }
    const base = node.superClass && this.known(node.superClass, scope)
    if (base?.isCallable) {
      made.prototype.inherit(base.prototype)
      if (made.callables.length === 0) made.callables = [...base.callables]
    }
    return made
  }

  private call(node: CallExpression, scope: Scope): Value | undefined {
    const { callee, arguments: given } = node
    const method =
      callee.type === 'MemberExpression' ? nameOf(callee.property, callee.computed) : undefined
    const name = nameOf(callee) ?? method ?? ''
    const [literal, key] = given.map(it => (it.type === 'StringLiteral' ? it.value : undefined))
    if (name === 'require') return literal ? this.around.require(scope, literal) : undefined
    const args = given.map(argument => this.evaluate(argument, scope))
    const [first, ...others] = args
    if (first && (passesOn.test(name) || method === 'freeze')) return first
    if (first && addsDefault.test(name)) {
      if (first.members.has('default')) return first
      const wrapper = new Value('object', scope.script, node)
      wrapper.set('default', first)
      return wrapper
    }
    if (first && method === 'assign') {
      for (const other of others) first.inherit(other)
      return first
    }
    if (first && method === 'defineProperty' && key !== undefined) {
      const value = args[2]?.get('value')
      if (value) first.set(key, value)
      else this.addGetter(first, key, args[2]?.get('get'))
      return first
    }
    if (first && name === '__export') {
      for (const [member, getter] of others[0]?.members ?? [])
        this.addGetter(first, member, getter())
      return first
    }
    if (callee.type === 'MemberExpression' && method === 'call')
      return this.invoke(this.known(callee.object, scope), others)
    const called = this.known(callee, scope)
    const wrapped = args.find(argument => argument.isCallable)
    if (!wrapped || /Function/.test(callee.type)) return this.invoke(called, args)
    // A method that takes a function, such as `map`, seldom gives one back.
    if (method !== undefined) return undefined
    const wrapper = new Value(wrapped.kind, scope.script, node)
    wrapper.isWrapped = true
    // A callback without a name is more often a part of the work than the function itself.
    if (wrapped.name !== undefined) wrapper.callables = wrapped.callables
    if (wrapped.kind === 'class') wrapper.inherit(wrapped)
    return wrapper
  }

  private addGetter(owner: Value, name: string, getter: Value | undefined): void {
    owner.members.set(
      name,
      lazily(() => this.invoke(getter, [])),
    )
  }

  private invoke(called: Value | undefined, args: Value[]): Value | undefined {
    const { node, scope: outer } = called?.callables[0] ?? {}
    const { callDepth, callsPerPackage } = functionLimits
    if (!node || !outer || !('params' in node && 'body' in node) || called?.isWrapped)
      return undefined
    if (this.depth >= callDepth || ++this.calls > callsPerPackage) return undefined
    const scope = new Scope(outer.script, outer)
    for (const [at, parameter] of node.params.entries()) {
      if (parameter.type === 'Identifier') scope.names.members.set(parameter.name, () => args[at])
    }
    this.depth++
    if (node.body.type === 'BlockStatement') this.run(node.body.body, scope)
    else scope.returned = this.known(node.body, scope)
    this.depth--
    return scope.returned
  }
}

/** What an `export` statement declares, or else the statement itself. */
export function declarationIn(statement: Node): Node {
  const isExport =
    statement.type === 'ExportNamedDeclaration' || statement.type === 'ExportDefaultDeclaration'
  return (isExport && statement.declaration) || statement
}
