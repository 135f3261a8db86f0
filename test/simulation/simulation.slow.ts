import { assertSeedsPass } from './seeds.ts'

describe('the simulator', () => {
  it('keeps every rule, and settles, for seeds 51 to 150', () => assertSeedsPass(51, 150))
})
