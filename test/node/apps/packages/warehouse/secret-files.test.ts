import assert from 'node:assert/strict'
import { withoutSecrets } from '../../../../../node/apps/packages/warehouse/secret-files.ts'
import { Scene } from './scene.ts'

describe('files that hold secrets', () => {
  let scene: Scene
  before(async () => {
    scene = await new Scene().start()
  })
  after(() => scene.end())

  it('are told from their examples, and from certificates', async () => {
    const secrets = [
      ...['.env', '.env.local', '.git-credentials', '.ssh/config', 'api/.ENV.production'],
      ...['deploy/id_ed25519', 'prod.env', 'service-account.json', 'sub/.npmrc', 'tls/server.pem'],
    ]
    const files = ['.env.example', '.env.d.ts', 'env.js', 'id_ed25519.pub', 'environment', 'ca.pem']
    for (const file of secrets) scene.file(file, '-----BEGIN PRIVATE KEY-----')
    for (const file of files) scene.file(file, '-----BEGIN CERTIFICATE-----')
    assert.deepEqual(await withoutSecrets(scene.root, [...files, ...secrets]), { files, secrets })
  })

  it('are left out of a source folder and named, even if its "files" lists them', async () => {
    const folder = scene.folder('a', { name: 'a', files: ['.env'] }, { '.env': 'API_KEY=1' })
    const taken: any[] = []
    await scene.warehouse.add([folder], { onTaken: it => taken.push(it) })
    assert.deepEqual(taken[0].secrets, ['.env'])
    const without = scene.tarball('a.tgz', { name: 'a', files: ['.env'] })
    assert.deepEqual((await scene.warehouse.add([without])).skipped, [])
  })
})
