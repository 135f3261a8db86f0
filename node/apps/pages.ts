import type { AppPages } from '../doors/console/web/app-pages.ts'
import { hostPages } from './host/pages/index.ts'
import { miningPages } from './mining/pages/index.ts'
import { packagesPages } from './packages/pages/index.ts'
import { workflowPages } from './workflow/pages/index.ts'

/** In the order of the console's menu. */
export const appPages: AppPages[] = [packagesPages, miningPages, workflowPages, hostPages]
