import { converse, initiator, RootAgent, respondent } from '../../../agents/sdk/index.ts'
import { hour } from '../../../node/limits.ts'
import type { Random } from '../world/random.ts'

export const rounds = 4

/** Agents that count to `rounds` with each other, pause on a timeout at each step, and keep moving. */
export function talkerFor(random: Random) {
  const wander = agent => {
    if (random.chance(0.4)) agent.go(random.pick(agent.peers({ all: true })).name, 'rest')
  }
  const counting = initiator<any>({
    start(talk) {
      talk.send({ performative: 'count', content: 1 })
      talk.enter('waiting', [])
    },
    states: {
      waiting: {
        timeoutMs: hour,
        on: {
          counted(talk, { content }) {
            talk.data.push(content)
            if (talk.data.length === rounds) return talk.end(talk.data)
            talk.send({ performative: 'count', content: talk.data.length + 1 })
            wander(talk.agent)
          },
        },
      },
    },
  })
  const pause = (talk, { content }) => {
    const timeoutMs = random.spread(1, 3000)
    talk.enter('pausing', [...(talk.data ?? []), content], { timeoutMs })
    wander(talk.agent)
  }
  const echoing = respondent<any>({
    start: { count: pause },
    states: {
      pausing: {
        timeout(talk) {
          talk.send({ performative: 'counted', content: talk.data.join('') })
          if (talk.data.length === rounds) talk.end()
          else talk.enter('listening', talk.data)
        },
      },
      listening: { timeoutMs: hour, on: { count: pause } },
    },
  })

  return class Talker extends RootAgent {
    static conversations = { counting, echoing }

    start(everyone: string[]) {
      for (const to of everyone) converse(this, counting, { to, onEnd: 'ended' })
    }

    ended(outcome) {
      this.emit(outcome.result ?? outcome.error)
    }

    rest() {}

    onMoveFailed() {}
  }
}
