import { readFile, stat, statfs } from 'node:fs/promises'
import * as os from 'node:os'
import { parse } from 'node:path'
import type { Disk, SystemFacts } from '../../../../agents/apps/host/sdk/host.ts'

export async function systemFacts(): Promise<SystemFacts> {
  return {
    hostname: os.hostname(),
    platform: os.platform(),
    arch: os.arch(),
    release: os.release(),
    node: process.versions.node,
    cpus: os.availableParallelism(),
    load: os.loadavg(),
    uptimeSeconds: Math.floor(os.uptime()),
    memory: { totalBytes: os.totalmem(), freeBytes: os.freemem() },
    disks: await disks(),
  }
}

async function disks(): Promise<Disk[]> {
  const byDevice = new Map<number, Disk>()
  for (const mount of await mounts()) {
    // The peer's user may not reach it.
    const found = await Promise.all([stat(mount), statfs(mount)]).catch(() => undefined)
    if (!found) continue
    const [stats, { bsize, blocks, bavail }] = found
    if (!stats.isDirectory() || blocks === 0 || byDevice.has(stats.dev)) continue
    byDevice.set(stats.dev, { mount, totalBytes: blocks * bsize, freeBytes: bavail * bsize })
  }
  return [...byDevice.values()]
}

async function mounts(): Promise<string[]> {
  if (process.platform !== 'linux') return [parse(os.homedir()).root]
  return localMountsIn(await readFile('/proc/self/mounts', 'utf8'))
}

/**
 * The root first, then other local disks. A network's disk may never answer, and images such as
 * snaps are always full.
 */
export function localMountsIn(table: string): string[] {
  const local = table.split('\n').flatMap(line => {
    const [source = '', mount = '', type = ''] = line.split(' ')
    const isDisk = source.startsWith('/dev/') || type === 'zfs'
    if (!isDisk || ['squashfs', 'iso9660', 'erofs', 'udf'].includes(type)) return []
    return mount.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(parseInt(octal, 8)))
  })
  return [...new Set(['/', ...local.sort()])]
}
