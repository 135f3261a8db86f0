import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'

export interface LanHost {
  address: string
  /** Put this before a command to run it on the host. Its link to the LAN is `eth0`. */
  prefix: string[]
}

export interface Lan {
  hosts: LanHost[]
  /** Silently drops all traffic between these hosts and the rest. */
  partition(hostIndexes: number[]): void
  /** Silently drops what matches an nftables expression, such as `tcp dport 4001`. */
  drop(match: string): void
  /** Limits what each host sends, to a rate such as `200kbit`. */
  throttle(rate: string): void
  /** All that has left that host, headers included. */
  bytesSentBy(hostIndex: number): number
  /** Undoes every `partition` and `drop`. */
  heal(): void
  /** Stop the processes on the hosts first. */
  destroy(): void
}

function run(command: string[], input?: string): string {
  return execFileSync(command[0]!, command.slice(1), { input, stdio: 'pipe', encoding: 'utf8' })
}

const inside = (namespace: string) => ['ip', 'netns', 'exec', namespace]
const uniqueName = () => `are-${process.pid}-${randomBytes(3).toString('hex')}`

export function whatNamespacesLack(): string | undefined {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'root on Linux'
  if (spawnSync('ip', ['-V']).error) return 'ip (from iproute2)'
  if (spawnSync('nft', ['-v']).error) return 'nft (from nftables)'
  const probe = uniqueName()
  if (spawnSync('ip', ['netns', 'add', probe]).status !== 0) return 'leave to make namespaces'
  run(['ip', 'netns', 'delete', probe])
  return undefined
}

/** Skips the test where namespaces cannot be made. In CI that is a failure. */
export function needsNamespaces(context: Mocha.Context): void {
  const missing = whatNamespacesLack()
  if (!missing) return
  if (process.env.CI) throw new Error(`The tests in network namespaces need ${missing}.`)
  console.log(`      Skipped: network namespaces need ${missing}.`)
  context.skip()
}

/** Hosts on one bridge. The bridge has a namespace of its own, so no packet can leave the LAN. */
export function createLan(count: number): Lan {
  const hub = uniqueName()
  const made: string[] = []
  const ip = (namespace: string, lines: string[]) =>
    run(['ip', '-n', namespace, '-batch', '-'], `${lines.join('\n')}\n`)
  const nft = (rules: string) => run([...inside(hub), 'nft', '-f', '-'], `${rules}\n`)
  const drop = (match: string) => nft(`add rule bridge lan faults ${match} drop`)
  const add = (namespace: string) => {
    run(['ip', 'netns', 'add', namespace])
    made.push(namespace)
  }
  const destroy = () => {
    for (const namespace of made.splice(0)) run(['ip', 'netns', 'delete', namespace])
  }

  try {
    add(hub)
    ip(hub, ['link add lan type bridge mcast_snooping 0', 'link set lan up'])
    nft(
      'add table bridge lan\nadd chain bridge lan faults { type filter hook forward priority 0; }',
    )
    const hosts = Array.from({ length: count }, (_, index) => {
      const namespace = `${hub}-${index}`
      const address = `10.77.0.${index + 1}`
      add(namespace)
      ip(hub, [
        `link add port${index} type veth peer name eth0 netns ${namespace}`,
        `link set port${index} master lan up`,
      ])
      ip(namespace, [
        'link set lo up',
        `address add ${address}/24 dev eth0`,
        'link set eth0 up',
        'route add 224.0.0.0/4 dev eth0',
      ])
      return { address, prefix: inside(namespace) }
    })
    return {
      hosts,
      partition(hostIndexes) {
        const ports = `{ ${hostIndexes.map(index => `"port${index}"`).join(', ')} }`
        drop(`iifname ${ports} oifname != ${ports}`)
        drop(`iifname != ${ports} oifname ${ports}`)
      },
      drop,
      throttle(rate) {
        const qdisc = `tc qdisc replace dev eth0 root tbf rate ${rate} burst 4kb latency 400ms`
        for (const { prefix } of hosts) run([...prefix, ...qdisc.split(' ')])
      },
      bytesSentBy: index =>
        Number(run([...hosts[index]!.prefix, 'cat', '/sys/class/net/eth0/statistics/tx_bytes'])),
      heal: () => nft('flush chain bridge lan faults'),
      destroy,
    }
  } catch (error) {
    destroy()
    throw error
  }
}
