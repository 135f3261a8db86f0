import { readFileSync } from 'node:fs'
import { parse } from '@babel/parser'
import type { Program } from '@babel/types'
import { globSync } from 'tinyglobby'

/** The product's source files that match, parsed, in the order of their paths. */
export function sourcesWith(pattern: RegExp): { path: string; program: Program }[] {
  return globSync('{agents,node}/**/*.ts')
    .sort()
    .map(path => ({ path, text: readFileSync(path, 'utf8') }))
    .filter(({ text }) => pattern.test(text))
    .map(({ path, text }) => ({
      path,
      program: parse(text, { sourceType: 'module', plugins: ['typescript'] }).program,
    }))
}
