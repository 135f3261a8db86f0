import type { Composer } from '../formats/composition.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    /** Searches for a program, made of packages, that gives some examples. */
    composer: Composer
  }
}
