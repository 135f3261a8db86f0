import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { GrantsCard } from './grants.tsx'

export const hostPages: AppPages = { section: 'Members', pages: [], AccessCard: GrantsCard }
