import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { convertFile } from '../../../../../node/apps/fipa/acl/convert.ts'
import { needsShared, sharedFolder } from '../../../../shared-folder.ts'

const folder = join(sharedFolder, 'fipa-samples')

describe("JADE's own messages", () => {
  before(function () {
    needsShared(this)
  })

  const decoded = async (file: string, charset: string) =>
    JSON.parse(JSON.stringify(await convertFile(join(folder, file), { to: 'json', charset })))

  it('decode to their recorded fields, or to what JADE reads where it lost something', async () => {
    let compared = 0
    for (const file of readdirSync(folder).filter(name => name.endsWith('.acl'))) {
      const record = JSON.parse(readFileSync(join(folder, file.replace(/acl$/, 'json')), 'utf8'))
      const expected = record.jadeRoundTrips ? record.fields : record.jadeDecoded
      if (!expected) continue
      assert.deepEqual(await decoded(file, record.charset), expected, file)
      compared++
    }
    assert.ok(compared >= 16)
  })

  it('include a counted UTF-8 string, which JADE itself cannot read', async () => {
    assert.equal((await decoded('20-byte-length-utf8.acl', 'UTF-8')).content, 'héllo 日本語 😀')
  })
})
