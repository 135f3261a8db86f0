import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { signedBundle } from '../../../../crypto/bundle.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { signedLaunch } from '../../../../crypto/launch.ts'
import { signedMandate } from '../../../../crypto/mandate.ts'
import { signedTravelEntry } from '../../../../crypto/travel-log.ts'
import {
  openReceipt,
  readReceipt,
  signReceipt,
} from '../../../../node/apps/packages/warehouse/receipt.ts'
import { keyFileText, readKeyFile } from '../../../../node/home/key-file.ts'
import {
  decodeSnapshot,
  encodeSnapshot,
  takeSnapshot,
} from '../../../../node/kernel/lifecycle/snapshot.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { mutationsOf, readOrRefuse, seeded } from '../../../crypto/mutations.ts'
import { network } from '../../../simulation/scene.ts'
import { Laden } from './decoders-scene.ts'

const briefly = { ...seeded, numRuns: 150 }

const facts = {
  name: 'pad',
  version: '1.0.0',
  filesHash: hashOf('files'),
  manifestHash: hashOf('manifest'),
  integrity: `sha512-${Buffer.alloc(64).toString('base64')}`,
  sizeBytes: 300,
  original: true,
  addedAt: 1,
}

describe('mutated input', () => {
  let core
  let agent
  before(async () => {
    const { world, a, b } = await network('a', 'b')
    b.crash()
    const name = a.launch(Laden, 'User@b')
    await world.run(50)
    core = a.core
    agent = a.copyOf(name)
  })

  const signedValues = {
    launch: [signedLaunch, () => core.residents.launches.require(idOf(agent))],
    bundle: [signedBundle, () => core.bundles.get(agent.bundle)],
    'travel entry': [signedTravelEntry, () => core.residents.positionOf(agent).log[0]],
    mandate: [signedMandate, () => signedMandate.sign(core.owner, { peer: agent.owner })],
    receipt: [
      { open: openReceipt, read: readReceipt },
      () => signReceipt(core.signer, facts).signed,
    ],
  } as const

  for (const [what, [kind, make]] of Object.entries(signedValues)) {
    it(`never opens as a signed ${what}, and is read or clearly refused if signed anew`, () => {
      const signed = make()
      assert.ok(kind.open(signed))
      fc.assert(
        fc.property(mutationsOf(signed.bytes), bytes => {
          assert.equal(
            readOrRefuse(() => kind.open({ ...signed, bytes })),
            undefined,
          )
          readOrRefuse(() => kind.read({ ...signed, bytes }))
        }),
        briefly,
      )
    })
  }

  it('is read as a snapshot that can be sent on, or clearly refused', () => {
    fc.assert(
      fc.property(mutationsOf(encodeSnapshot(takeSnapshot(core, idOf(agent)))), bytes => {
        const snapshot = readOrRefuse(() => decodeSnapshot(bytes))
        if (snapshot) assert.ok(decodeSnapshot(encodeSnapshot(snapshot)))
      }),
      briefly,
    )
  })

  it('is read as a key file with a whole key, or clearly refused', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'are-keys-'))
    const file = join(folder, 'key')
    const property = fc.asyncProperty(
      mutationsOf(Buffer.from(keyFileText(Buffer.alloc(32, 7)))),
      async bytes => {
        writeFileSync(file, bytes)
        await readKeyFile(file).then(
          seed => assert.equal(seed.length, 32),
          error => assert.match(error.message, /does not hold a key\. Name a file/),
        )
      },
    )
    await fc.assert(property, briefly).finally(() => rmSync(folder, { recursive: true }))
  })
})
