// Domain knowledge: what words mean in terms of packages and their functions.

export const meaningLimits = {
  /** In one question to a `DKAgent`. */
  phrases: 64,
  traits: 32,
  packagesPerPhrase: 16,
  functionsPerPackage: 4,
  libraries: 12,
  domains: 100,
  /** A term's synonyms or packages, and a domain's. More are refused. */
  listed: 24,
  termChars: 100,
} as const

/** A package whose functions fit some words. */
export interface Provider {
  name: string
  /** From 0 to 1. */
  score: number
  functions: string[]
}

/** A keyword that several packages share, or a term that the user has taught. */
export interface Domain {
  name: string
  packages: string[]
  synonyms: string[]
}

/** A package with very many functions. */
export interface Library {
  name: string
  functions: number
  /** It says of itself that it is for no one subject. */
  isGeneral: boolean
}

/** What a `DKAgent` is asked. */
export interface Topic {
  phrases: string[]
  /** Of the texts among the examples. */
  traits: { args: string[]; results: string[] }
}

/** The packages whose READMEs show texts like those of the examples. Best first. */
export interface Handlers {
  args: Provider[]
  results: Provider[]
}

/** What one peer's warehouse says of a topic. */
export interface Survey {
  handlers: Handlers
  /** For each phrase, the words that packages use along with its own. */
  related: string[][]
  /** For each phrase, best first. */
  providers: Provider[][]
  /** Those that the phrases name. With no phrases, the largest. */
  domains: (Domain & { phrases: number[] })[]
  libraries: Library[]
}

/** What the user and earlier tasks have said of one phrase. */
export interface Experience {
  /** The phrase with a taught synonym in the place of its term. */
  rewordings: string[]
  synonyms: string[]
  providers: Provider[]
  domains: Domain[]
}

export interface Meaning extends Experience {
  phrase: string
  related: string[]
}

/** The `DKAgent`'s answer. */
export interface Knowledge {
  handlers: Handlers
  meanings: Meaning[]
  libraries: Library[]
  /** Only where no phrase was given. */
  domains: Domain[]
}

/** What served some words in a task. With no providers, nothing did. */
export interface Lesson {
  words: string
  providers: Omit<Provider, 'score'>[]
}
