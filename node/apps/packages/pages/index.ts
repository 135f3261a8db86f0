import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { WarehousePage } from './warehouse.tsx'
import './readme.css'

export const packagesPages: AppPages = {
  section: 'Packages',
  useIsUsed: () => Boolean(useAnswer('status', {}, ['packages']).value?.packages),
  firstStep: {
    title: 'Share packages',
    text: 'Keep npm packages here, and search those of every peer.',
  },
  controls: { search: { text: 'the Warehouse page', href: linkTo('warehouse') } },
  pages: [{ path: 'warehouse', title: 'Warehouse', View: WarehousePage }],
  facts: ({ packages }) => ({ Packages: packages.toLocaleString('en') }),
}
