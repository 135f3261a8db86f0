import { itCanAlwaysBeLoaded } from './loading.ts'

describe('a state, under the default limits', () => itCanAlwaysBeLoaded(1))
