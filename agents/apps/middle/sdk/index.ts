export type { Provider } from '../formats/offers.ts'
export { askFor } from './asking.ts'
export { type Found, findProvider, findProviders } from './finding.ts'
export { offer, withdraw } from './offering.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    middleAgents: {
      /** The full names of those that run at this peer, then at connected peers that are no guests. */
      running(): string[]
    }
  }
}
