import assert from 'node:assert/strict'
import { Exchanges } from '../../../../node/doors/console/exchanges.ts'
import { consoleLimits } from '../../../../node/limits.ts'

describe("the console's exchanges", () => {
  const { count, replies, chars } = consoleLimits.exchanges

  function scene() {
    const listening = new Set<(reply: any) => void>()
    const exchanges = new Exchanges({
      send(_to, _draft, listener) {
        listening.add(listener)
        return { close: () => listening.delete(listener) }
      },
    } as any)
    const send = (agent: string) => {
      exchanges.send({ agent, born: 1, sentAt: 0, message: { performative: 'request' } as any })
      return [...listening].at(-1)!
    }
    return { exchanges, listening, send }
  }

  it('stop listening for the oldest when there are too many', () => {
    const { exchanges, listening, send } = scene()
    send('First@a')
    for (let more = 0; more < count; more++) send('Other@a')
    assert.deepEqual([exchanges.with('First@a', 1), listening.size], [[], count])
  })

  it('keep the latest replies within their bounds, and count the others', () => {
    const { exchanges, send } = scene()
    const reply = send('Talker@a')
    const kept = () => exchanges.with('Talker@a', 1)[0]!
    for (let number = 0; number < replies + 3; number++) reply({ content: String(number) })
    assert.deepEqual([kept().droppedReplies, kept().replies[0]!.content], [3, '3'])
    for (const letter of 'xyz') reply({ content: letter.repeat(chars / 2) })
    assert.deepEqual(
      kept().replies.map(({ content }) => content[0]),
      ['y', 'z'],
    )
  })
})
