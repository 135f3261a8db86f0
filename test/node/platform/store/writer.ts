// A process to be killed. It counts up in the store, and prints each count that is acknowledged.
import { randomBytes } from 'node:crypto'
import { writeSync } from 'node:fs'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'

writeSync(1, 'opening\n')
const disk = await openLevelDisk(process.argv[2])
const stored = disk.get('count')
for (let count = stored ? Number(unpackTrusted(stored)) + 1 : 1; ; count++) {
  const ballast = pack(randomBytes(count % 7 === 0 ? 1_500_000 : 300))
  await disk.write(
    new Map([
      ['count', pack(count)],
      [`ballast/${count % 50}`, ballast],
    ]),
  )
  writeSync(1, `${count}\n`)
}
