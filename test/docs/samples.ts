// Turns a page's code samples into files, and type-checks them. README.md here has the rules.
import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import ts from 'typescript'
import { fileNameOf, type Page, root } from './pages.ts'

interface Sample {
  page: string
  /** Where the compiler sees it. Nothing is written there. */
  file: string
  text: string
  /** The line of the page that the file's first line stands for. */
  line: number
}

const read = (path: string) => readFileSync(join(root, path), 'utf8')

/** Each public entry point's source, from which the build makes its declarations. */
const entryPoints = Object.fromEntries(
  Object.entries<any>(JSON.parse(read('package.json')).exports)
    .filter(([, { types }]) => types)
    .map(([name, { types }]) => [
      `are-agents${name.slice(1)}`,
      [types.replace(/dist\/types\/(.*)\.d\.ts/, '$1.ts')],
    ]),
)

const namesExportedBy = (path: string): string[] =>
  ts
    .createSourceFile(path, read(path), ts.ScriptTarget.Latest)
    .statements.filter(ts.isExportDeclaration)
    .flatMap(({ exportClause, moduleSpecifier }: any) =>
      exportClause
        ? exportClause.elements.map(({ name }) => name.text)
        : namesExportedBy(join(dirname(path), moduleSpecifier.text)),
    )

const sdkNames = namesExportedBy(entryPoints['are-agents/agent'][0])

/** Adds no line, so that a fault's line is the page's. */
function insideAgent(text: string, open: string, close: string): string {
  const [head] = /^.*\n(?:import [^']*'.*\n|\n)*/.exec(text)!
  const imported = head.slice(head.indexOf('\n')).split(/\W+/)
  const names = sdkNames.filter(name => !imported.includes(name))
  const agent = `export default class Sample extends RootAgent<any> { ${open}`
  return `import { ${names} } from 'are-agents/agent'; ${head}${agent}${text.slice(head.length)}\n${close}}`
}

function samplesOf(page: Page): Sample[] {
  const blocks = page.blocks('ts', 'tsx', 'js', 'typescript', 'javascript')
  const named = (name?: string) => blocks.find(block => name && fileNameOf(block) === name)
  return blocks.map(block => {
    const { language, text, line } = block
    const unique = `sample-${line}.${language.replace(/^(.)...script/, '$1s')}`
    const folder = join(root, `${page.path}.samples`)
    const sample = { page: page.path, file: join(folder, unique), text, line }
    const name = fileNameOf(block)
    if (name) {
      return {
        ...sample,
        file: join(folder, named(name) === block ? name : `${name}/../${unique}`),
      }
    }
    const place = /^\/\/ In (an agent|a method|[\w./-]+(?:\/|\.\w+))(?::|\n)/.exec(text)?.[1]
    if (!place) return sample
    if (place === 'an agent') return { ...sample, text: insideAgent(text, '', '') }
    if (place === 'a method') {
      return { ...sample, text: insideAgent(text, 'async method(message: Message) {', '}') }
    }
    if (place.endsWith('/')) return { ...sample, file: join(root, place, unique) }
    const above = named(place)?.text ?? read(place)
    return {
      ...sample,
      file: join(named(place) ? folder : root, dirname(place), unique),
      text: `${above}\n${text}`,
      line: line - above.split('\n').length,
    }
  })
}

/** The project's options, less those that are a matter of taste. */
function compilerOptions(): ts.CompilerOptions {
  const json = {
    ...JSON.parse(read('tsconfig.json')).compilerOptions,
    types: ['node', 'mocha'],
    paths: entryPoints,
    noImplicitOverride: false,
    verbatimModuleSyntax: false,
    checkJs: true,
  }
  return { ...ts.convertCompilerOptionsFromJson(json, root).options, pathsBasePath: root }
}

/** Checks all samples in one run. Each fault reads `page:line: message`. */
export function typeFaults(pages: Page[]): string[] {
  const samples = new Map(pages.flatMap(samplesOf).map(sample => [sample.file, sample]))
  const options = compilerOptions()
  const host = ts.createCompilerHost(options)
  host.readFile = file => samples.get(resolve(file))?.text ?? ts.sys.readFile(file)
  host.fileExists = file => samples.has(resolve(file)) || ts.sys.fileExists(file)
  host.directoryExists = folder => folder.includes('.samples') || ts.sys.directoryExists(folder)
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors
  const program = ts.createProgram([...samples.keys()], options, host)
  return [...samples.values()].flatMap(({ page, file, line }) => {
    const source = program.getSourceFile(file)!
    const faults = [
      ...program.getSyntacticDiagnostics(source),
      ...program.getSemanticDiagnostics(source),
    ]
    return faults.map(({ start = 0, messageText }) => {
      const at = line + source.getLineAndCharacterOfPosition(start).line
      return `${page}:${at}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`
    })
  })
}
