// libp2p needs this on Node 20, so entry points import this file first.
import { withResolvers } from './with-resolvers.ts'

Promise.withResolvers ??= withResolvers
