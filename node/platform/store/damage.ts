import { AreError } from '../../errors.ts'

const wayBack =
  'Nothing was deleted. Keep this home, and restore a backup into a new one with `are restore FILE --home DIR`. Without a backup, have an admin run `are invite --replace NAME`, join from a new home, and `are recover` the agents that were here.'

/** What was stored is no longer what was written. */
export class Damage extends AreError {
  constructor(
    folder: string,
    /** Names a file or a record, and what is wrong with it. */
    readonly finding: string,
  ) {
    super('disk', `The store in ${folder} is damaged: ${finding}. ${wayBack}`)
  }
}
