import assert from 'node:assert/strict'
import { program } from '../../../../node/doors/cli/program.ts'
import { release } from '../../../../node/release.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the command line without a peer', () => {
  const lab = useLab()

  it('prints help and its version with status 0', async () => {
    const user = lab.peer('none')
    assert.deepEqual(await user.are('--version'), { status: 0, stdout: `${release}\n`, stderr: '' })
    const { status, stdout } = await user.are('--help')
    assert.equal(status, 0)
    assert.match(stdout, /Peers:.*Agents:.*Warehouse:/s)
    assert.ok(stdout.split('\n').length <= 24, 'It fits a screen, with the prompt after it.')
    assert.doesNotMatch(stdout, /.{81}/)
  })

  it('lists every command for `are help`, and ends the help of one with its JSON', async () => {
    const user = lab.peer('none')
    const { stdout } = await user.are('help')
    for (const command of program.commands)
      assert.match(stdout, new RegExp(`^  ${command.name()} `, 'm'))
    assert.match((await user.are('down', '--help')).stdout, /^JSON: {name, pid, evacuated}$/m)
  })

  it('ends with status 2 on wrong usage, and prints nothing on standard output', async () => {
    const user = lab.peer('none')
    const cases: [RegExp, ...string[]][] = [
      [/Usage: are/],
      [/unknown command 'serch'.*Did you mean search/s, 'serch'],
      [/missing required argument 'agent'/, 'where', '--json'],
      [/It is not JSON/, 'send', 'x@a', '--content', 'hello'],
      [/number of seconds above 0/, 'result', 'x@a', '--timeout', 'soon'],
      [/Allowed choices are member, guest/, 'invite', '--level', 'king'],
      [/give some words/, 'search', ' '],
      [/required option '--out/, 'get', 'ms'],
    ]
    for (const ran of await Promise.all(cases.map(args => user.refuses(2, ...args)))) {
      assert.equal(ran.stdout, '')
    }
  })

  it('says that no peer is running, in JSON too', async () => {
    const { stdout } = await lab.peer('none').refuses(1, /No peer is running/, 'status', '--json')
    assert.match(JSON.parse(stdout).error, /Start one with `are up`/)
  })

  it('explains an agent file that is missing or does not compile', async () => {
    const user = lab.peer('none')
    await user.refuses(1, /absent\.ts does not exist/, 'run', lab.path('absent.ts'))
    await user.refuses(1, /broken\.ts:2:9: /, 'run', lab.file('broken.ts', '\nlet x = = 1'))
  })
})
