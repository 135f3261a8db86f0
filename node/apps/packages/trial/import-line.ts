// How an ES module imports a package's export, and names it.
import { isBuiltin } from 'node:module'
import { isIdentifier, quote } from '../../../../agents/formats/literal.ts'

const reserved = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new null
  package private protected public return static super switch this throw true try typeof var void
  while with yield undefined NaN Infinity console`.split(/\s+/),
)

export function specifierOf(name: string, subpath: string): string {
  return subpath ? `${name}/${subpath}` : name
}

/** A bare name such as `punycode` would import Node's own module. */
export function importedSubpath(name: string, module: { subpath: string; file: string }): string {
  return isBuiltin(specifierOf(name, module.subpath)) ? module.file : module.subpath
}

export function localNameOf(specifier: string, exported: string): string {
  return variableFor(exported === 'default' ? specifier.replace(/^.*\//, '') : exported)
}

/** `locals` gives the variable for each exported name. */
export function importLineOf(specifier: string, locals: Map<string, string>): string {
  const named = [...locals]
    .filter(([exported]) => exported !== 'default')
    .map(([exported, local]) => {
      if (local === exported) return local
      return `${isIdentifier(exported) ? exported : quote(exported)} as ${local}`
    })
  const bindings = [locals.get('default'), named.length > 0 && `{ ${named.join(', ')} }`]
  const from = /^[\w@./-]+$/.test(specifier) ? `'${specifier}'` : quote(specifier)
  return `import ${bindings.filter(Boolean).join(', ')} from ${from}`
}

export function memberOf(key: string): string {
  return isIdentifier(key) ? `.${key}` : `[${quote(key)}]`
}

export function variableFor(name: string): string {
  const camel = name.replace(/[^\p{ID_Continue}$]+(.?)/gsu, (_, next: string) => next.toUpperCase())
  return isIdentifier(camel) && !reserved.has(camel) ? camel : `_${camel}`
}
