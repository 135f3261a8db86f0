import { defineApp } from '../app.ts'
import { settings } from './settings.ts'

declare module '../app.ts' {
  interface AppStatus {
    /** The address of the FIPA transport, if it is on. */
    fipaHttp?: string
  }
}

export const fipa = defineApp({
  name: 'fipa',
  operations: {},
  settings,
  async prepare({ fipaHttp }, { onStop }) {
    if (fipaHttp === undefined) return undefined
    const door = await (await import('./http/door.ts')).openFipaDoor(fipaHttp)
    onStop(door.close)
    return door
  },
  open(host, _, door) {
    host.gateway.whyClosed = 'is no FIPA gateway. Start it with --fipa-http.'
    return {
      parts: {},
      started: door?.connect(host, () => host.settings.current.fipa.platforms, host.halted),
      status: () => ({ fipaHttp: door?.url }),
    }
  },
})
