import { serve } from '../../../platform/threads/serve.ts'
import type { Filtering } from './filter-thread.ts'
import { candidatesAmong } from './glob.ts'
import { splitLines } from './split-lines.ts'

serve<Filtering>(request => ('glob' in request ? candidatesAmong(request) : splitLines(request)))
