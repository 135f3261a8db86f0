// Words that the commands and the pages share.
import type { Standing } from './catalogue/entry.ts'
import type { Hidden } from './warehouse/network-view.ts'

export const standings: Record<Standing, string> = {
  team: "the team's",
  mirror: 'a public one, mirrored',
  undecided: 'undecided: see `are claim`',
}

export const whyHidden: Record<Hidden['reason'], string> = {
  reserved: 'the name is reserved for others',
  replaced: 'it has been replaced',
  guest: 'a guest added it',
  unpublished: "the name is the team's, which has not published it",
}

/** Why a search leaves out what it has found. */
export const whyWithheld = "a guest added it, or its name is reserved or the team's"
