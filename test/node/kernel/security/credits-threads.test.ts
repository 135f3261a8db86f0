import assert from 'node:assert/strict'
import { runQueue } from '../../../../node/kernel/turns/run-queue.ts'

/** An agent's id is its owner's letter and a number. The host's owner is `h`. */
function queueOf(threads: number, waiting: string) {
  const queue = runQueue(threads, 'h')
  const wait = (ids: string) => {
    for (const id of ids.split(' ')) queue.wait(id[0], id)
  }
  const fill = () => {
    const started = []
    for (let id = queue.next(); id; id = queue.next()) {
      queue.start(id[0], id)
      started.push(id)
    }
    return started.join(' ')
  }
  wait(waiting)
  return { queue, wait, fill }
}

describe("a peer's threads", () => {
  it('go at most half to one visiting owner', () => {
    const { queue, fill } = queueOf(4, 'a1 a2 a3 a4')

    assert.equal(fill(), 'a1 a2')
    assert.deepEqual([queue.isFreeFor('a'), queue.isFreeFor('b')], [false, true])
  })

  it("never all go to visitors, and never all to the host's owner", () => {
    const visitors = queueOf(4, 'a1 a2 b1 b2 c1')
    const own = queueOf(4, 'h1 h2 h3 h4')

    assert.deepEqual([visitors.fill(), own.fill()], ['a1 b1 c1', 'h1 h2 h3'])
    assert.ok(visitors.queue.isFreeFor('h') && own.queue.isFreeFor('a'))
  })

  it("go round the owners, and round each owner's agents, however many one has", () => {
    const { queue, wait, fill } = queueOf(1, 'a1 a2 a3 b1 h1')
    const turns = []

    while (turns.length < 10) {
      const id = fill()
      turns.push(id)
      queue.finish(id)
      wait(id)
    }

    assert.equal(turns.join(' '), 'a1 b1 h1 a2 b1 h1 a3 b1 h1 a1')
  })

  it('are not free for a newcomer while someone waits for them', () => {
    assert.equal(queueOf(4, 'a1').queue.isFreeFor('h'), false)
  })
})
