// Carries if-then rules to another peer, and deduces forward and backward what vehicle it was told of:
// are run vehicle-rules.ts --wait
// are run vehicle-rules.ts --args '{num_wheels: 2, motor: "no"}' --wait
import { deduce, explain, prove, RootAgent, type Rule, type RuleBase } from 'are-agents/agent'

const vehicle = (wheels: number, motor: string, type: string): Rule => ({
  when: [
    ['num_wheels', wheels],
    ['motor', motor],
  ],
  conclude: ['vehicleType', type],
})

const rules = [
  vehicle(2, 'no', 'cycle'),
  vehicle(2, 'yes', 'motorcycle'),
  vehicle(4, 'yes', 'automobile'),
]

const smallCar = { num_wheels: 4, motor: 'yes', num_doors: 3, size: 'medium' }

export default class VehicleRules extends RootAgent<RuleBase> {
  start(seen?: Record<string, string | number>): void {
    this.state = { rules, facts: Object.entries(seen ?? smallCar) }
    const other = this.peers().find(peer => peer.name !== this.here.name && !peer.guest)
    this.go((other ?? this.here).name, 'reason')
  }

  reason(): void {
    const proof = prove(this.state, ['vehicleType', '?type'])
    this.finish({
      at: this.here.name,
      forward: deduce(this.state).map(explain),
      backward: proof.conclusions.map(explain),
      types: proof.answers.map(({ bindings }) => bindings.type),
    })
  }

  onMoveFailed(): void {
    this.reason()
  }
}
