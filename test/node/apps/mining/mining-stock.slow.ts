import assert from 'node:assert/strict'
import { parseExample } from '../../../../agents/apps/packages/formats/example.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { installedStock } from '../../../stock.ts'
import { commandFor, resultInNode, sharedMiningCases } from './mining-cases.ts'

/** Editing the JSON text, or a depth that is fixed, fits the example and fails the unseen input. */
const deepKeys = {
  request: 'convert all keys to camelCase, deeply',
  examples: ['{first_name: "a", home: {zip_code: 1}} => {firstName: "a", home: {zipCode: 1}}'],
  unseen: '{a_b: {c_d: {e_f: "big cat"}}} => {aB: {cD: {eF: "big cat"}}}',
}

describe('mining over the stock', () => {
  const lab = useLab()

  it('solves the shared cases from another peer, so that they hold on their unseen input', async () => {
    const [asker, holder] = await lab.network('asker', 'holder')
    await holder.client.call('add', { paths: [await installedStock()] })
    for (const [at, asked] of [...sharedMiningCases(), deepKeys].entries()) {
      const out = lab.path(`mined-${at}`)
      const { steps, expression } = await asker.json(...commandFor(asked, out))
      assert.ok(asked === deepKeys || steps.length >= 2, expression)
      assert.deepEqual(
        await resultInNode(out, asked.unseen),
        parseExample(asked.unseen).result,
        expression,
      )
    }
  })
})
