import { serve } from '../../../../platform/threads/serve.ts'
import { OutlineFiles } from '../outline-files.ts'
import { filesIn } from './files.ts'
import { readOutline } from './read-outline.ts'

export interface Outlining {
  request: { tarball: string; folder: string; name: string; filesHash: string; isTree: boolean }
  result: undefined
}

serve<Outlining>(async request => {
  const { outline, terms } = readOutline(await filesIn(request.tarball), request)
  const kept = new OutlineFiles(request.folder)
  kept.write(request.filesHash, 'outline', outline)
  kept.write(request.filesHash, 'terms', terms)
  return undefined
})
