import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { MiningPage } from './mining.tsx'

export const miningPages: AppPages = {
  pages: [{ path: 'mining', title: 'Mining', View: MiningPage }],
}
