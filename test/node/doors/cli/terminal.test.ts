import assert from 'node:assert/strict'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

const codes = 'seen\u001b]0;title\u0007\u001b[2J\u009b31m\r\u202e'
const controlCode = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u

const noisy = agentSource(`
  start(codes) {
    this.state = { [codes]: codes }
    this.log(codes)
    this.emit(codes)
  }
  onMessage(message) {
    const [codes] = Object.keys(this.state)
    if (message.content === 'throw') throw Object.assign(new Error(codes), { name: codes })
    if (message.content === 'finish') this.finish(codes)
    else this.reply(message, { performative: codes, content: codes })
  }`)

describe('text from agents and packages', () => {
  const lab = useLab()
  let a: PeerProcess
  before(async () => {
    ;[a] = await lab.network('a')
  })

  async function showsNoCodes(...args: string[]) {
    const { stdout, stderr } = await a.are(...args)
    assert.match(stdout + stderr, /seen/, `are ${args[0]}`)
    assert.doesNotMatch(stdout + stderr, controlCode, `are ${args[0]}`)
    return stdout
  }

  it("puts none of an agent's control codes on the terminal, and JSON keeps their value", async () => {
    const agent = await a.launch(lab.file('noisy.ts', noisy), { args: codes })
    await showsNoCodes('send', agent, '--wait')
    await showsNoCodes('send', agent, '--content', '"throw"', '--wait')
    await Promise.all(['inspect', 'logs', 'events'].map(name => showsNoCodes(name, agent)))
    await a.client.call('send', { agent, content: 'finish' })
    await showsNoCodes('result', agent, '--wait')
    assert.equal(JSON.parse(await showsNoCodes('result', agent, '--json')).result, codes)
  })

  it("puts none of a package's control codes on the terminal", async () => {
    lab.package('tree/loud', { name: 'loud', description: codes, license: codes })
    lab.package(`tree/${codes}`, { name: codes })
    await showsNoCodes('add', lab.path('tree'))
    await Promise.all([showsNoCodes('list'), showsNoCodes('search', 'loud')])
  })
})
