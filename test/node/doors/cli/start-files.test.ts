import assert from 'node:assert/strict'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { parseXml } from '@rgrove/parse-xml'
import { launchd } from '../../../../node/doors/cli/autostart/launchd.ts'
import { type Command, jobFor } from '../../../../node/doors/cli/autostart/starter.ts'
import { systemd } from '../../../../node/doors/cli/autostart/systemd.ts'
import { windows } from '../../../../node/doors/cli/autostart/windows.ts'
import { homeAt } from '../../../../node/home/layout.ts'

const job = (...command: Command) => jobFor(homeAt('/srv/50% a'), command)

/** The texts of the elements that a path of names leads to. */
function textsAt(xml: string, ...names: string[]): string[] {
  const step = (nodes: any[], name: string) =>
    nodes.flatMap(node => node.children.filter((child: any) => child.name === name))
  return names.reduce(step, [parseXml(xml)]).map(element => element.text)
}

describe('the files that start a peer at boot', () => {
  it('keeps every word of the command as text for systemd', () => {
    const unit = systemd(job('/my node/%n', 'up', `a "b" 'c' \\n`, '%h $HOME & ;', ';')).text()
    const line = String.raw`ExecStart="/my node/%%n" up "a \"b\" 'c' \\n" "%%h $$HOME & ;" ";"`
    assert.ok(unit.split('\n').includes(line), unit)
    assert.match(unit, /^Description=ARE peer \(\/srv\/50%% a\)$/m)
    assert.match(
      systemd(job("/o'neil/node")).text(),
      /^ExecStart=\/usr\/bin\/env "\/o'neil\/node"$/m,
    )
  })

  it('does so for launchd', () => {
    const command: Command = ['/my node', `</string> & "a" 'b'`, '%h $HOME ]]> é']
    const plist = launchd(job(...command)).text()
    assert.deepEqual(textsAt(plist, 'plist', 'dict', 'array', 'string'), command)
  })

  it('does so for Windows, or refuses what it would take for a variable', () => {
    const task = windows(job('C:\\R&D x\\node.exe', 'up', 'D:\\', 'a\\"b', '\\50%\\$5%')).text()
    const exec = (name: string) => textsAt(task, 'Task', 'Actions', 'Exec', name)
    assert.deepEqual(exec('Command'), ['"C:\\R&D x\\node.exe"'])
    assert.deepEqual(exec('Arguments'), [String.raw`up "D:\\" "a\\\"b" "\50%\$5%"`])
    assert.throws(() => windows(job('node', 'C:\\%TEMP%')).text(), /take %TEMP% in .* variable/)
    assert.throws(() => windows(job('node', 'C:\\$(Arg0)')).text(), /take \$\(Arg0\) in/)
  })

  it('refuses a line break', () => {
    assert.throws(() => job('node', '/a\nExecStartPre=b'), /control character/)
  })

  it('gives each home a name of its own', () => {
    const nameOf = (folder: string) => jobFor(homeAt(folder), ['node']).name
    assert.equal(nameOf(join(homedir(), '.are')), 'are')
    const names = ['/a/lab', '/b/lab', '/b/Lab', '/b/日本', '/', `/${'x'.repeat(250)}`].map(nameOf)
    assert.equal(new Set(names).size, names.length)
    for (const name of names) assert.match(name, /^are[a-z\d-]{9,50}$/)
  })
})
