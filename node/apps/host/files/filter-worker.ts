import { serve } from '../../../platform/threads/serve.ts'
import type { Filtering } from './filter-thread.ts'
import { splitLines } from './split-lines.ts'

serve<Filtering>(splitLines)
