import assert from 'node:assert/strict'
import { hashOf } from '../../../../crypto/hash.ts'
import { pack } from '../../../../crypto/packing.ts'
import { moveLimits, second } from '../../../../node/limits.ts'
import { Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** Changes every frame of one kind on the wire. */
function alter(world, kind, change) {
  world.on('sent', frame => {
    if (frame.kind !== kind) return
    change(frame.content.body)
    frame.bytes = pack(frame.content)
  })
}

function replaceIn(bytes, text, replacement) {
  const changed = Buffer.from(bytes)
  changed.write(replacement, changed.indexOf(text))
  return changed
}

describe('a move that cannot happen', () => {
  async function tryToVisitB(prepare) {
    const scene = await network('a', 'b')
    const { world, a, b } = scene
    prepare(scene)
    const resources = [{ path: 'notes', bytes: Buffer.from('honest') }]
    const agent = a.launch(Tourist, { route: ['b', 'a'] }, { resources })
    const [reason, then] = await a.resultOf(agent)
    assert.equal(then, 'a')
    assert.equal(b.copyOf(agent), undefined)
    return { reason, world }
  }

  it('is refused if a chunk of the bundle was changed', async () => {
    const { reason } = await tryToVisitB(({ world }) =>
      alter(world, 'resource', body => {
        body.bytes = Buffer.from('forged')
      }),
    )

    assert.match(reason, /b refused .* not what the owner signed/)
  })

  it("is refused if the bundle's manifest was changed", async () => {
    const { reason } = await tryToVisitB(({ world }) =>
      alter(world, 'requestToSend', ({ bundle }) => {
        bundle.bytes = replaceIn(bundle.bytes, 'notes', 'votes')
      }),
    )

    assert.match(reason, /The bundle was changed after it was signed/)
  })

  it('is refused if the launch was changed', async () => {
    const { reason } = await tryToVisitB(({ world }) =>
      alter(world, 'requestToSend', ({ launch }) => {
        launch.bytes = replaceIn(launch.bytes, 'default', 'DEFAULT')
      }),
    )

    assert.match(reason, /The launch was changed after it was signed/)
  })

  it('is refused if the state is not the one that its last host signed', async () => {
    const { reason } = await tryToVisitB(({ world, a }) => {
      const forged = id => replaceIn(a.core.transfers.data.get(id), 'diary', 'dairy')
      alter(world, 'requestToSend', body => {
        body.dataHash = hashOf(forged(body.id))
      })
      alter(world, 'data', body => {
        body.bytes = forged(body.id)
      })
    })

    assert.match(reason, /The state is not what the last host signed/)
  })

  it('is tried again a few times if the data is damaged, and then reported', async () => {
    const { reason, world } = await tryToVisitB(({ world }) =>
      alter(world, 'data', body => {
        body.bytes = replaceIn(body.bytes, 'diary', 'dairy')
      }),
    )

    assert.match(reason, /Its data is not what was offered/)
    assert.equal(world.sent('requestToSend').length, moveLimits.attempts)
  })

  it('is reported once the peer has been away for the whole timeout', async () => {
    const { reason, world } = await tryToVisitB(({ b }) => b.crash())

    assert.match(reason, /b (did not answer|was not connected) for 30000 ms/)
    assert.ok(world.timeline.now >= moveLimits.timeoutMs)
  })

  it('happens after all if the peer is back in time', async () => {
    const { world, a, b } = await network('a', 'b')
    b.crash()
    const agent = a.launch(Tourist, { route: ['b'] })
    await world.run(20 * second)

    b.start()

    assert.deepEqual(await a.resultOf(agent), ['b'])
  })

  it('is reported at once if no peer has that name', async () => {
    const { a } = await network('a')

    const agent = a.launch(Tourist, { route: ['atlantis'] })

    assert.deepEqual(await a.resultOf(agent, second), ['No peer is named "atlantis".'])
  })
})

describe('a malformed frame', () => {
  it('is ignored with a warning, and the peer goes on', async () => {
    const { world, a, b } = await network('a', 'b')
    const frames = [Buffer.of(), Buffer.of(0xc1, 1, 2), pack({ version: 1, role: 'sender' })]

    for (const channel of ['migrate', 'calls'] as const) {
      for (const frame of frames) b.listener.frame(a.key, channel, frame)
    }
    await world.run(second)

    assert.equal(b.warnings.filter(line => line.startsWith('Ignored a frame')).length, 6)
    assert.deepEqual(await a.resultOf(a.launch(Tourist, { route: ['b'] })), ['b'])
  })
})
