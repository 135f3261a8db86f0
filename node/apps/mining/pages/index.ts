import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { MiningPage } from './mining.tsx'

export const miningPages: AppPages = {
  section: 'Packages',
  useIsUsed: () => Boolean(useAnswer('history', {}).value?.length),
  pages: [{ path: 'mining', title: 'Mining', View: MiningPage }],
}
