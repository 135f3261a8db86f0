// Word search over three peers: one is empty and asks, one holds the stock, and one half of it.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { MiB, second } from '../node/limits.ts'
import type { Bench } from './part.ts'
import { memoryBytesOf } from './process-usage.ts'
import { commandMs } from './start.ts'
import { openStock } from './stock.ts'
import { elapsedMs } from './timing.ts'

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock()
  const [a, b, c] = await lab.network('a', 'b', 'c')
  const addMs = await commandMs(b, 'add', stock.folder)
  const { packages } = await b.client.call('status', {})
  report.figure(`Adding the stock (${packages} packages)`, 's', [addMs / second])
  const half = readdirSync(stock.folder).filter((name, at) => !name.startsWith('.') && at % 2 === 0)
  await c.client.call('add', { paths: half.map(name => join(stock.folder, name)) })

  const times = []
  for (const words of stock.queries) times.push(await elapsedMs(() => a.json('search', words)))
  report.figure('The first search, whole command', 'ms', times.slice(0, 1))
  report.figure('Later searches, whole command', 'ms', times.slice(1))
  report.figure('The peer with the stock, resident', 'MiB', [memoryBytesOf(b, 'VmRSS') / MiB])
}
