import { apps } from './apps/index.ts'
import { ConfigFormat } from './home/config-format.ts'

export const peerConfig = new ConfigFormat(apps.flatMap(app => app.settings ?? []))
