import assert from 'node:assert/strict'
import { readBootstraps } from '../../../../node/network/transport/bootstrap.ts'

describe('a bootstrap address', () => {
  it('is read as people write it', () => {
    const cases = {
      ' Hub.example.org:4001\r\n': ['Hub.example.org', 0],
      '192.0.2.7:4001': ['192.0.2.7', 0],
      '[2001:db8::7]:4001': ['2001:db8::7', 0],
      '/ip6/2001:db8::7/tcp/4001': ['2001:db8::7', 6],
      '/dns4/hub.example.org/tcp/4001/p2p/12D3KooW': ['hub.example.org', 4],
      '/dns/hub/tcp/4001/': ['hub', 0],
    }
    for (const [text, expected] of Object.entries(cases)) {
      const [{ host, family, port }] = readBootstraps([text]) as [any]
      assert.deepEqual([host, family, port], [...expected, 4001])
    }
  })

  it('is refused with an example if it names no host and port', () => {
    const texts = [
      '',
      'hub',
      'hub:0',
      'hub:70000',
      '1.2.3:4',
      'http://hub:80',
      'a:1,b:2',
      '/unix/x',
    ]
    for (const text of texts) assert.throws(() => readBootstraps([text]), /such as hub\.example/)
    assert.throws(() => readBootstraps(Array(17).fill('hub:1')), /at most 16/)
  })
})
