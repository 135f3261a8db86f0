import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  'kb load': [
    "It adds all or nothing. `triples` is the base's total.",
    'JSON: {kb, triples, added}',
  ],
  'kb list': ['JSON: [{name, triples, level, prefixes, sizeBytes, loadedAt}]'],
  'kb prefixes': ['JSON: [{kb, prefix, iri}]'],
  'kb level': ['JSON: {kb, level}'],
  'kb remove': ['JSON: {kb, triples}'],
  query: ['It exits 1 if the answers are incomplete.', 'JSON: {answers: [{variable: term}]}'],
}
