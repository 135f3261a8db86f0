import type { AppHome, AppHost } from './apps/app-host.ts'
import { fullName } from './doors/api/input.ts'
import { Retention } from './kernel/base/retention.ts'
import type { Kernel } from './kernel/kernel.ts'
import { giveOrder } from './kernel/management/control.ts'

/** The one place that knows both the kernel's parts and what applications see of them. */
export function hostForApps(
  core: Kernel,
  home: AppHome,
  rest: Pick<AppHost, 'gossip' | 'streams' | 'apiUrl' | 'sealing'>,
): AppHost {
  const { tasks, signals, members, network, calls, signer, credits, audit } = core
  const { bundles, userDesk, gateway, positions } = core
  return {
    ...home,
    ...rest,
    ...{ tasks, signals, members, network, calls, signer, credits, audit },
    ...{ bundles, userDesk, gateway },
    starts: core.counters.last('starts'),
    retention: (kind, rule, collect) => new Retention(core, kind, rule, collect),
    nameOf: peer => core.nameOf(peer),
    get policy() {
      return core.policy
    },
    management: core,
    builtIns: core.builtIns,
    setNativeEngine(engine) {
      core.nativeSteps = engine
    },
    agents: {
      fullName: given => fullName(core, given),
      spell: name => core.post.spell(name),
      positionOf: name => positions.get(name),
      kill: async name => void (await giveOrder(core, name, { kind: 'kill' })),
    },
  }
}
