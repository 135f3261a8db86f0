import type { AppPages } from '../../../doors/console/web/app-pages.ts'
import { WarehousePage } from './warehouse.tsx'
import './readme.css'

export const packagesPages: AppPages = {
  pages: [{ path: 'warehouse', title: 'Warehouse', View: WarehousePage }],
  facts: ({ packages }) => ({ Packages: packages.toLocaleString('en') }),
}
