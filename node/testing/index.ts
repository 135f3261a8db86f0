// `are-agents/testing`: peers in memory, on a clock that can be skipped. All here is a promise to keep.
import { Network } from './network.ts'
import type { NetworkOptions, TestNetwork } from './types.ts'

export type {
  NetworkOptions,
  StepStub,
  StepStubOptions,
  Stub,
  TestGroup,
  TestNetwork,
  TestPeer,
} from './types.ts'

/** Resolves when the peers are up and linked. They hold no port, file or timer, and need no stopping. */
export async function startNetwork<const Name extends string>(
  names: readonly Name[],
  options: NetworkOptions = {},
): Promise<TestNetwork<Name>> {
  return Network.start(names, options)
}
