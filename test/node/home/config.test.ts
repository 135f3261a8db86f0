import assert from 'node:assert/strict'
import { lstatSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { pino } from 'pino'
import { withSetting } from '../../../node/home/config-editing.ts'
import { ConfigFile } from '../../../node/home/config-file.ts'
import { peerConfig } from '../../../node/peer-config.ts'

describe('config.jsonc', () => {
  let folder: string
  let path: string
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'are-config-'))
    path = join(folder, 'config.jsonc')
  })
  afterEach(() => rmSync(folder, { recursive: true }))

  const open = (content?: string | Buffer) => {
    if (content !== undefined) writeFileSync(path, content)
    return ConfigFile.open(path, peerConfig, pino({ level: 'silent' }))
  }

  it('starts as all the defaults, with explanations', async () => {
    await open()
    const text = readFileSync(path, 'utf8')
    assert.deepEqual(parse(text), peerConfig.defaults)
    assert.match(text, /\/\/ The lowest level whose agents may come here.\n +"arrive"/)
  })

  it('is read as people and their editors write it', async () => {
    const { current } = await open(
      '\uFEFF{\r\n"access": {"arrive": "Member", "levels": {"b": "GUEST",},}, /* c */\r\n"shares": {"logs": {"folder": "~/logs"}},\r\n}',
    )
    assert.deepEqual([current.access.arrive, current.access.levels], ['member', { b: 'guest' }])
    assert.deepEqual(current.shares, { logs: { folder: join(homedir(), 'logs'), level: 'member' } })
  })

  const faults: [string | Buffer, RegExp][] = [
    ['{\r\n  "shares": {}\r\n  "access": {}\r\n}', /:3:3: A comma is missing/],
    [
      '{"access": {\n "arive": "guest"}}',
      /:2:2: There is no setting access.arive. access has: arr/,
    ],
    ['{"shares": {"a": {"path": "/x"}}}', /no setting shares.a.path. shares.a has: folder, level/],
    ['{"access": {"arrive": "all"}}', /:1:23: access.arrive must be one of owner, member, guest/],
    ['{"credits": {"guest": {"agents": -1}}}', /credits.guest.agents must be at least 0, not -1/],
    ['{"credits": {"enabled": "no"}}', /must be true or false, not "no"/],
    ['{"shares": {},\n"shares": {}}', /:2:1: shares is set twice/],
    ['{"access": {"levels": {"b": "guest", "B": "member"}}}', /named twice/],
    ['{"access": {"levels": {"b": "Owner"}}}', /`are access b owner` writes that key/],
    ['{"shares": {"a": {"folder": "logs"}}}', /shares.a.folder: give the whole path/],
    ['{"shares": {"a b": {"folder": "/x"}}}', /only letters, digits/],
    ['{"shares": {"__proto__": {}}}', /no setting shares.__proto__/],
    ['{"shares": {"a": {"folder": "C:\\logs"}}}', /backslash/],
    ["{'shares': {}}", /:1:2: Names and text need straight double quotes/],
    ['[]', /The file must be settings between/],
    ['// nothing\n', /It is empty/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /Save it as UTF-8/],
  ]
  it('is refused with the place, the cause and the next step', async () => {
    for (const [content, message] of faults) {
      await assert.rejects(open(content), { message })
      await assert.rejects(open(content), /Mend the file and start again/)
    }
  })

  it('keeps the last good settings while it is broken, empty or gone', async () => {
    const file = await open('{"access": {"arrive": "member"}}')
    const heard: string[] = []
    file.follow(config => heard.push(config.access.arrive))()
    for (const spoil of [
      () => writeFileSync(path, '{'),
      () => writeFileSync(path, ''),
      () => rmSync(path),
    ]) {
      spoil()
      await assert.rejects(file.edit([['credits', 'enabled'], false]), /last good settings hold/)
      assert.equal(file.current.access.arrive, 'member')
    }
    writeFileSync(path, '{"access": {"arrive": "owner"}}')
    file.refresh()
    assert.deepEqual([heard, file.problem], [['member', 'owner'], undefined])
  })

  it('takes edits that come at once, refuses a bad one whole, and stays a link', async () => {
    symlinkSync(join(folder, 'dotfile'), path)
    const file = await open('{}')
    const names = ['files.lines', 'files', 'warehouse']
    await Promise.all(
      names.map(name => file.edit([peerConfig.pathOf(`access.services.${name}`), 'owner'])),
    )
    await assert.rejects(
      file.edit([['credits', 'enabled'], false], [['nonsense'], 1]),
      /no setting nonsense.*Nothing was changed/,
    )
    const { access, credits } = (await open()).current
    assert.deepEqual([Object.keys(access.services), credits.enabled], [names, true])
    assert.ok(lstatSync(path).isSymbolicLink())
  })

  it('leaves a comment on the line that it was written on', () => {
    const text = '{\r\n\t"a": 1, // one\r\n\t// two\r\n\t"b": 2 // after\r\n}'
    assert.equal(
      withSetting(text, ['c'], { d: 3 }),
      '{\r\n\t"a": 1, // one\r\n\t// two\r\n\t"b": 2, // after\r\n\t"c": { "d": 3 }\r\n}',
    )
    assert.equal(withSetting(withSetting(text, ['c'], 3), ['c'], undefined), text)
  })

  it('keeps every comment through any run of edits', () => {
    const starts = fc.constantFrom(
      '// 1\n{ // 2\n "x": { /* 3 */ "a": 1 /* 4 */ , // 5\n "b": 2, }, // 6\n "y": {// 7\n}}',
      '{"x": {"a": 1, /* 1 */ "b": 2}, "y": {} // 2\n}',
    )
    const edit = fc.tuple(
      fc.constantFrom('x', 'y', 'z'),
      fc.constantFrom('a', 'b', 'c.d'),
      fc.constantFrom(undefined, undefined, 5, 'a, "b" }', { e: 1 }, { f: 2 }),
    )
    const comments = (text: string) => text.match(/\/[/*] \d/g)
    fc.assert(
      fc.property(starts, fc.array(edit), (start, edits) => {
        const expected = parse(start)
        let text: string = start
        for (const [section, key, value] of edits) {
          text = withSetting(text, [section, key], value)
          if (value === undefined) delete expected[section]?.[key]
          else expected[section] = { ...expected[section], [key]: value }
        }
        const errors: never[] = []
        assert.deepEqual(
          [parse(text, errors, { allowTrailingComma: true }), errors],
          [expected, []],
        )
        assert.deepEqual(comments(text), comments(start))
      }),
      { seed: 4, numRuns: 300 },
    )
  })
})
