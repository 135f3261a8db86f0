import { itCanAlwaysBeLoaded } from './loading.ts'

describe('a state, under smaller limits', () => itCanAlwaysBeLoaded(16))
