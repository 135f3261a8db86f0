import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { resolve } from 'node:path'
import { Command } from 'commander'
import { Session } from '../../../../node/doors/cli/session.ts'

const suggested = (home?: string) =>
  new Session(new Command().setOptionValue('home', home)).suggest('down')

describe('a suggested command', () => {
  it('names no home if the user named none', () => {
    assert.equal(suggested(), '`are down`')
  })

  it('acts on the home that the user named, when it is pasted into a shell', () => {
    for (const home of ['lab-2', "Ann's $HOME; x"]) {
      const script = `are() { printf '%s\\n' "$@"; }; ${suggested(home).slice(1, -1)}`
      const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' })
      assert.equal(words, `down\n--home\n${resolve(home)}\n`)
    }
  })
})
