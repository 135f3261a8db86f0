import { serve } from '../../../platform/threads/serve.ts'
import { type Grepping, grepPackage } from './grep-package.ts'

serve<Grepping>(grepPackage)
