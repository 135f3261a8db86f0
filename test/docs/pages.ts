// The manual, the references and the READMEs beside the code, as the checks read them.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { marked, type Token } from 'marked'
import { globSync } from 'tinyglobby'
import { isRemovedPage } from '../removed-apps.ts'

export const root = fileURLToPath(new URL('../..', import.meta.url))

export interface Block {
  language: string
  text: string
  /** Of its first line of code, in the page. */
  line: number
}

/** A sample that begins `// shop.ts` is that file. */
export const fileNameOf = ({ text }: Block) => /^\/\/ ([\w./-]+\.m?[jt]sx?)(?::|\n)/.exec(text)?.[1]

export class Page {
  private readonly tokens: Token[] = []

  /** `path` is relative to the repository. */
  constructor(
    readonly path: string,
    readonly source = readFileSync(join(root, path), 'utf8'),
  ) {
    marked.walkTokens(marked.lexer(source), token => void this.tokens.push(token))
  }

  all<Type extends string>(type: Type) {
    return this.tokens.filter(token => token.type === type) as Extract<Token, { type: Type }>[]
  }

  blocks(...languages: string[]): Block[] {
    let offset = 0
    return this.all('code')
      .map(({ lang = '', text, raw }) => {
        offset = this.source.indexOf(raw.split('\n')[0], offset)
        const line = this.source.slice(0, offset).split('\n').length + 1
        offset += raw.length
        return { language: lang, text, line }
      })
      .filter(block => languages.includes(block.language))
  }

  /** The sample that is the file of that name. */
  file(name: string): string {
    const block = this.blocks('ts').find(block => fileNameOf(block) === name)
    if (!block) throw new Error(`${this.path} has no ${name}`)
    return block.text
  }

  get spans(): string[] {
    return this.all('codespan').map(span => span.text)
  }
}

const places = ['README.md', 'docs/**/*.md', '{agents,bench,migration,node,test}/**/README.md']

export const allPages = globSync(places, { cwd: root, ignore: ['**/node_modules', '**/fixtures'] })
  .sort()
  .map(path => new Page(path))

export const pages = allPages.filter(({ path }) => !isRemovedPage(path))
