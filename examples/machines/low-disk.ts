// Which machine is low on disk?
//   are run examples/machines/low-disk.ts --args '{percent: 10}' --wait
import type { Host, Trip } from 'are-agents/agent'

export async function lowDisks(host: Host, percent: number) {
  const { disks } = await host.system()
  return disks
    .map(disk => ({ mount: disk.mount, percentFree: (100 * disk.freeBytes) / disk.totalBytes }))
    .filter(({ percentFree }) => percentFree < percent)
}

export default async function lowDisk(trip: Trip, { percent = 10 } = {}) {
  const rows = await trip.each(trip.peers({ all: true }), lowDisks, percent)
  return rows.filter(row => 'error' in row || row.value.length > 0)
}
