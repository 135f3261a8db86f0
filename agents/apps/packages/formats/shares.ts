// Which of its versions a peer tries, when others hold them too.

/** Each is a row of tags, which is a small part of an agent's load even for thousands. */
export interface TrialShare {
  /** Versions that another peer tries. */
  except?: string | undefined
  /** The only versions to try. */
  only?: string | undefined
}

export const tagChars = 12

export function tagOf({ filesHash }: { filesHash: string }): string {
  return filesHash.slice(0, tagChars)
}

export function tagsIn(row: string): Set<string> {
  return new Set(row.match(new RegExp(`.{${tagChars}}`, 'g')))
}
