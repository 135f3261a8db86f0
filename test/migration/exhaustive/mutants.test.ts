import assert from 'node:assert/strict'
import * as sender from '../../../migration/sender.ts'
import { type Parts, product } from './peer.ts'
import type { PromiseName } from './promises.ts'
import { walk } from './walk.ts'

const bounds = { hops: 2, attempts: { A: 2, B: 1 }, dataChunks: 1, codeChunks: 0 }

function storyOf(mutant: Partial<Parts>, promise: PromiseName, mayEnclose = false): string {
  const { counterexample } = walk({ ...product, ...mutant }, { ...bounds, mayEnclose }, [promise])
  assert.ok(counterexample, `The mutant still keeps the promise "${promise}"`)
  return counterexample
}

const onSilence = (step: (transfer: sender.Outgoing) => sender.SenderStep): Partial<Parts> => ({
  stepSender: (transfer, event) =>
    event.kind === 'silence' ? step(transfer) : sender.step(transfer, event),
})

describe('the exhaustive check', () => {
  it('catches a sender that gives up while in doubt, and tells the story', () => {
    const mutant = onSilence(() => ({ actions: [{ kind: 'takeBack', cause: 'silence' }] }))
    assert.deepEqual(storyOf(mutant, 'never two runnable copies').split('\n'), [
      'Broken: never two runnable copies.',
      '  1. A is asked to move the agent, freezes it for transfer 1.',
      '  2. A syncs its disk.',
      '  3. B gets requestToSend 1 for hop 1.',
      '  4. A gets transferData 1 for data0, is in doubt.',
      '  5. A times out, gives up and thaws it.',
      '  6. B gets data0 of transfer 1, revives hop 1 by transfer 1.',
      'Now A has hop 0 runnable (on disk: hop 0 frozen). B has hop 1 runnable (on disk: no copy).',
    ])
  })

  it('catches a sender that encloses the data, and is not in doubt', () => {
    const beginWithData: Parts['beginWithData'] = terms => ({
      ...sender.beginWithData(terms),
      transfer: sender.begin(terms).transfer,
    })
    const story = storyOf({ beginWithData }, 'never two runnable copies', true)
    assert.match(story, /encloses the data.+gives up.+needs no pull, revives/s)
  })

  it('catches a sender that does not assume doubt after a restart', () => {
    const story = storyOf({ resumeAfterRestart: sender.begin }, 'never two runnable copies')
    assert.match(story, /A crashes.+A times out, gives up/s)
  })

  it('catches a receiver that forgets a verdict without refusing its id', () => {
    const mutant = { refusesSettledIds: false }
    const replayed = /records a no.+are settled.+B gets requestToSend 1/s
    assert.match(storyOf(mutant, 'never two runnable copies'), replayed)
    assert.match(storyOf(mutant, 'a verdict never changes'), /are settled.+requestToSend 1/s)
  })

  it('catches a peer that sends before it syncs', () => {
    const mutant = { waitsForSync: false }
    assert.match(storyOf(mutant, 'never lost'), /A has no copy.+\(on disk: no copy\)\.$/)
    assert.match(storyOf(mutant, 'never two runnable copies'), /on disk: hop 0 runnable/)
  })

  it('catches a receiver that examines an offer before it looks at its record', () => {
    const stepReceiver: Parts['stepReceiver'] = (transfer, event) =>
      product.stepReceiver(transfer.phase === 'decided' ? { phase: 'new' } : transfer, event)
    assert.match(storyOf({ stepReceiver }, 'a verdict never changes'), /requestToSend 1/)
  })

  it('catches a receiver that revives whatever it is offered', () => {
    const stepReceiver: Parts['stepReceiver'] = transfer =>
      product.stepReceiver(transfer.phase === 'decided' ? { phase: 'new' } : transfer, {
        kind: 'verified',
        verdict: { kind: 'resumed' },
      })
    assert.match(storyOf({ stepReceiver }, 'no hop is revived twice'), /hop 1 by.+hop 1 by/s)
  })

  it('catches a sender that stays in doubt for ever', () => {
    const stepSender: Parts['stepSender'] = (transfer, event) =>
      transfer.released && event.kind !== 'frame'
        ? { transfer, actions: [] }
        : sender.step(transfer, event)
    assert.match(storyOf({ stepSender }, 'settles once faults stop'), /Now A has hop 0 frozen/)
  })
})
