import { agentScenes } from './console/agents.ts'
import { farewellScenes } from './console/farewell.ts'
import { firstVisitScenes } from './console/first-visit.ts'
import { miningScenes } from './console/mining.ts'
import { useSeat } from './console/seat.ts'
import { snifferScenes } from './console/sniffer.ts'
import { warehouseScenes } from './console/warehouse.ts'

// One browser and one network serve them all, in this order: a is alone at first, and loses c last.
describe('the console, in Chromium', () => {
  const seat = useSeat()
  describe('of a lone, empty peer', () => firstVisitScenes(seat))
  describe('of three peers', () => {
    before(() => seat.growNetwork())
    describe('sniffer', () => snifferScenes(seat))
    describe('warehouse', () => warehouseScenes(seat))
    describe('mining', () => miningScenes(seat))
    describe('agents', () => agentScenes(seat))
    describe('when members and the peer itself go', () => farewellScenes(seat))
  })
})
