import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { MiningPage, QuestionDot } from './mining.tsx'

export const miningPages: AppPages = {
  section: 'Packages',
  useIsUsed: () => Boolean(useAnswer('history', {}, ['time']).value?.length),
  controls: {
    history: ([id]) => (id ? undefined : { text: 'the Mining page', href: linkTo('mining') }),
    cancel: { text: '“Cancel the request”' },
    '--server': { text: '“Work at”' },
  },
  pages: [{ path: 'mining', title: 'Mining', View: MiningPage, Mark: QuestionDot }],
}
