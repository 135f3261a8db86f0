import { notify, serve } from '../../../platform/threads/serve.ts'
import { build } from './build.ts'
import type { Loading } from './load-thread.ts'

serve<Loading>(order => build(order, notify<Loading>))
