import { assertSeedsPass } from './seeds.ts'

describe('the simulator', () => {
  it('keeps every rule, and settles, for seeds 16 to 150', () => assertSeedsPass(16, 150))
})
