import { readFileSync } from 'node:fs'
import { distFile } from '../../platform/sandbox/dist-file.ts'
import type { OperationName, OutputOf, ProgressOf } from './operations.ts'

/** `scripts/build-answers.js` turns this type into schemas. */
export type Answers = {
  [Name in OperationName]: { result: OutputOf<Name>; progress: ProgressOf<Name> }
}

export interface AnswerSchemas {
  /** An endless operation has no `result`, and most have no `progress`. */
  operations: Partial<Record<OperationName, { result?: object; progress?: object }>>
  /** What those refer to, by name. */
  components: Record<string, object>
}

export function readAnswerSchemas(): AnswerSchemas {
  return JSON.parse(readFileSync(distFile('answers.json'), 'utf8'))
}
