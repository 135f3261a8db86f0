// npm-packlist throws on a bad pattern from a callback, where nothing can catch it. In a thread of
// its own, that costs one package and not the peer.
import packlist from 'npm-packlist'
import { serve } from '../../../platform/threads/serve.ts'

export interface Listing {
  request: { tree: object; options: object }
  result: string[]
}

serve<Listing>(({ tree, options }) => packlist(tree as Parameters<typeof packlist>[0], options))
