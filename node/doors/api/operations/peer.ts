import { z } from 'zod'
import { AreError, messageOf } from '../../../errors.ts'
import { writeBackup } from '../../../home/backup.ts'
import { findDamage } from '../../../home/find-damage.ts'
import type { Kernel } from '../../../kernel/kernel.ts'
import { evacuate } from '../../../kernel/management/evacuation.ts'
import { backupMark, lastRollback } from '../../../kernel/management/restoration.ts'
import { historyLimits } from '../../../limits.ts'
import type { Finding } from '../../../network/mesh.ts'
import { Damage } from '../../../platform/store/damage.ts'
import { release } from '../../../release.ts'
import { absolutePath, isoTime, nothing } from '../input.ts'
import { operation } from '../peer-parts.ts'
import { configWarnings } from './config.ts'

type DoctorsFinding = Omit<Finding, 'topic'> & { topic: string }

function whyHalted({ aborted, reason }: AbortSignal): string | undefined {
  return aborted ? messageOf(reason) : undefined
}

function rollbackFindings({ store, clock }: Kernel): DoctorsFinding[] {
  const rollback = lastRollback(store)
  if (!rollback || clock.date() - rollback.foundAt > historyLimits.shownMs) return []
  const message = `${rollback.reason} It found out at ${isoTime(rollback.foundAt)}, and went on as a restored peer. Run \`are recover\` for any agent that \`are agents\` still shows as held or lost. To check a backup, use \`are backup --verify FILE\`, which starts no peer.`
  return [{ level: 'warning', topic: 'rollback', message }]
}

export const status = operation({
  summary: 'Describe this peer',
  input: nothing,
  needsNoDisk: true,
  run: (_, { core, mesh, home, config, apps, startedAt, apiUrl, halted }) => ({
    name: core.members.self.name,
    peerId: mesh.peerId,
    addresses: mesh.addresses(),
    api: apiUrl(),
    pid: process.pid,
    version: release,
    home: home.folder,
    startedAt: new Date(startedAt).toISOString(),
    admin: mesh.standing().admin,
    members: mesh.peers().length,
    connected: mesh.peers().filter(peer => peer.connected).length,
    agents: core.residents.count,
    notices: core.store.failure ? 0 : core.notices.unread,
    ...apps.status(),
    memoryBytes: process.memoryUsage.rss(),
    problem: whyHalted(halted) ?? mesh.standing().exclusion ?? config.problem,
  }),
})

export const doctor = operation({
  summary: 'Check the network, the disk and the configuration',
  input: nothing,
  needsNoDisk: true,
  async run(_, parts): Promise<{ findings: DoctorsFinding[] }> {
    const { core, mesh, config } = parts
    // Damage that this finds becomes the store's failure.
    await core.store.verify().catch(() => {})
    const { failure } = core.store
    if (failure)
      return { findings: [{ level: 'problem', topic: 'disk', message: failure.message }] }
    // LevelDB reads its logs and manifest only as it opens, so the peer still has all that they held.
    const damage = await findDamage(parts.home)
    if (damage instanceof Damage) {
      const message = `The store's files are damaged, and the next start will be refused: ${damage.finding}. This peer still has all its records, so run \`are backup FILE\` now, before it stops, and restore that into a new home.`
      return { findings: [{ level: 'problem', topic: 'disk', message }] }
    }
    const halt = whyHalted(parts.halted)
    if (halt) return { findings: [{ level: 'problem', topic: 'rollback', message: halt }] }
    const ofConfig = (await configWarnings(parts)).map(message => ({
      level: message === config.problem ? ('problem' as const) : ('warning' as const),
      topic: 'config',
      message,
    }))
    const { unread } = core.notices
    const message = `Agents or mail have failed with no one to hear it. \`are notices\` has ${unread} unread.`
    const ofAgents = unread > 0 ? [{ level: 'warning' as const, topic: 'agents', message }] : []
    return {
      findings: [
        ...(await mesh.diagnose()),
        ...rollbackFindings(core),
        ...ofConfig,
        ...ofAgents,
        ...parts.apps.findings(),
      ],
    }
  },
})

export const down = operation({
  summary: 'Stop the peer',
  input: z.object({ evacuate: z.boolean().default(false) }),
  needsNoDisk: true,
  async run(input, { core, stop }) {
    if (input.evacuate && core.store.failure) throw core.store.failure
    const { moved, stayed } = input.evacuate ? await evacuate(core) : { moved: 0, stayed: [] }
    const { name } = core.members.self
    if (stayed.length > 0) {
      const some = stayed.slice(0, 10).map(({ agent, reason }) => `  ${agent}: ${reason}`)
      const lines = [
        `${name} is still up, because ${stayed.length} of its guests could not leave:`,
        ...some,
      ]
      throw new AreError(
        'conflict',
        `${lines.join('\n')}\nA plain \`are down\` keeps them safe here until the next start.`,
      )
    }
    await stop()
    return { name, pid: process.pid, evacuated: moved }
  },
})

export const backup = operation({
  summary: 'Write a backup of the home',
  input: z.object({ file: absolutePath }),
  async run({ file }, { core, home, apps }) {
    const mark = backupMark(core.clock.date())
    const written = await apps.holdFiles(() => writeBackup(home, core.store, file, mark, apps.list))
    return { file, ...written }
  },
})
