import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { minute, second } from '../../../../node/limits.ts'
import { numbers } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Worker extends RootAgent {
  start({ children, workMs }) {
    for (const _ of numbers(children ?? 0)) this.spawn('default', { workMs }, { at: 'host' })
    this.after(workMs, 'done')
  }

  done() {
    this.finish(this.here.name)
  }
}

async function guestOf(guest = {}) {
  const scene = await network('a', 'host')
  const { a, host } = scene
  host.core.policy = policySchema.parse({ access: { levels: { a: 'guest' } }, credits: { guest } })
  const spawn = (children: number, workMs: number) => {
    const parent = a.launch(Worker, { children, workMs })
    return numbers(children).map(child => parent.replace('@', `.${child}@`))
  }
  return { ...scene, spawn }
}

describe('the children of a guest', () => {
  it('wait while it is short of credit, and say so once', async () => {
    const { world, a, host, spawn } = await guestOf()
    const { capacity, refillPerSecond } = host.core.policy.credits.guest
    host.core.credits.charge(a.member.owner, { cpu: capacity + 4 * refillPerSecond })

    const children = spawn(260, 0)

    for (const child of children) assert.equal(await a.resultOf(child), 'host')
    const logs = children.map(child => a.logOf(child)).filter(log => log !== '')
    assert.ok(logs.some(log => log.includes('out of credits at host')))
    for (const log of logs) assert.match(log, /^\S+ has not started: .*$/)
    assert.ok(world.sent('requestToSend').length < 2 * children.length)
  })

  it('wait for their siblings to make room', async () => {
    const { a, spawn } = await guestOf({ agents: 2 })

    for (const child of spawn(6, minute)) assert.equal(await a.resultOf(child), 'host')
  })

  it('fail at once where there could never be room', async () => {
    const { a, spawn } = await guestOf({ agents: 0 })

    await assert.rejects(a.resultOf(spawn(1, 0)[0], second), /at most 0 agents/)
  })
})
