import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { compileProcesses } from '../../../../agents/apps/workflow/formats/tacl/compile.ts'
import {
  definitionFacts,
  writeDefinition,
} from '../../../../agents/apps/workflow/formats/tacl/definition-facts.ts'
import { writeStatements } from '../../../../agents/apps/workflow/formats/tacl/writer.ts'

const [, article] = /```tacl\n(.*?)```/s.exec(readFileSync('docs/workflow.md', 'utf8'))!
const three = 'p be process. p have { a, b, c }. { a, b, c } be task.\n'
const tasksOf = (text: string) =>
  Object.fromEntries(compileProcesses(text)[0].tasks.map(task => [task.name, task]))

describe('a process definition', () => {
  it("is compiled from the manual's example", () => {
    const common = { line: 5, after: [] }
    assert.deepEqual(compileProcesses(article), [
      {
        name: 'Article',
        tasks: [
          {
            ...{ ...common, name: 'write', role: 'author', priority: 3, rework: [] },
            ...{ requires: [['brief']], provides: ['draft'], applications: ['editor'] },
            ...{ due: { afterMs: 2 * 86_400_000 }, purpose: 'Say it in 800 words.' },
          },
          {
            ...{ ...common, name: 'check', role: 'reviewer', priority: 2, rework: ['write'] },
            ...{ requires: [['draft']], provides: [], applications: [] },
            ...{ approval: 'all', room: 'review' },
          },
        ],
        roles: [
          { name: 'author', holders: [] },
          { name: 'reviewer', holders: ['Ann', 'Bo'] },
        ],
        inputs: ['brief'],
        deliverables: [{ name: 'brief' }, { name: 'draft' }],
        applications: [{ name: 'editor', executables: [] }],
      },
    ])
  })

  it('is the same when compiled from its own facts', () => {
    const [first] = compileProcesses(article)
    const [second] = compileProcesses(writeStatements(definitionFacts(first)))
    assert.deepEqual(
      second.tasks,
      first.tasks.map(task => ({ ...task, line: 1 })),
    )
  })

  it('keeps and-joins and or-joins apart, and sorts the tasks', () => {
    const tasks = tasksOf(
      `${three} a require { x, y }. a requires z. b produce { x, z }. c provide y. b follows c.`,
    )
    assert.deepEqual(Object.keys(tasks), ['c', 'b', 'a'])
    assert.deepEqual(tasks.a.requires, [['x', 'y'], ['z']])
    assert.deepEqual([tasks.b.after, tasks.b.rework, tasks.a.rework], [['c'], ['c'], ['b', 'c']])
  })

  it('lets a task inherit from its kind, and override it', () => {
    const tasks = tasksOf(
      `${three} { a, b } be vote. vote be approval. vote have { priority be 1, role be judge }.
      b have (priority be low). c precede vote.`,
    )
    assert.deepEqual(
      [tasks.a, tasks.b].map(({ priority, role, approval, after }) => [
        priority,
        role,
        approval,
        after,
      ]),
      [
        [1, 'judge', 'any', ['c']],
        [4, 'judge', 'any', ['c']],
      ],
    )
  })

  it('takes actors from examples of its tasks, and executables from braces', () => {
    const [process] = compileProcesses(`${three} a have actor. a require pen. pen be application.
      { pen have executable. vim.exe be executable. } { "first p" be p. "first a" be a. }
      { "first a" have { status, actor }. Ann be actor. Ready be status. }`)
    assert.deepEqual(process.roles[0], { name: 'a', holders: ['Ann'] })
    assert.deepEqual(process.applications, [{ name: 'pen', executables: ['vim.exe'] }])
  })

  for (const text of [
    'r be role. Bo be r. a have r.',
    'r be role. Bo be r. a have { role be r, actor be Bo }.',
    'r be role. Bo be r. Bo be actor. a have { r, Bo }.',
    'staff be role. r be staff. Bo be r. a have r.',
    'r be role. senior be r. Bo be senior. a have (role be r).',
    'r be role. junior be r. Bo be r. a have r. b have junior.',
  ]) {
    it(`keeps the holder of a declared role in: ${text}`, () => {
      const [process] = compileProcesses(three + text)
      assert.deepEqual(process.roles[0], { name: 'r', holders: ['Bo'] })
      assert.deepEqual(compileProcesses(writeDefinition(process))[0].roles, process.roles)
    })
  }

  it('lets a task revise what another has made', () => {
    const tasks = tasksOf(`${three} a provide x. b require x. b provide x. c require x.`)
    assert.deepEqual([tasks.b.rework, tasks.c.rework], [['a'], ['a', 'b']])
  })

  for (const [text, fault] of [
    ['a precede b.\nb precede c.\na follow c.', /^line 4, column 10: This closes a cycle/],
    [
      'a provide x. b require x.\nb provide y.\na require y.',
      /^line 4, .*a waits for b \(line 4\)/,
    ],
    ['a provide x.\na require x.', /^line 3, .*cycle: a waits for a/],
    ['a be b.\nb be a.', /cycle/],
    ['a provide x.\nb require { x,\n y }.', /^line 4, column 2: b requires y, and no task/],
    ['a require x. a require y. b provide x.', /^line 2, column 24: a requires y/],
    ['a requier x.', /^line 2, column 3: requier is none of be, have/],
    ['a have (prority be 1).', /^line 2, column 9: prority is none of/],
    ['a have priority.\nPriority be high.', /^line 3, column 1: Priority belongs to no task/],
    ['a be a.', /cycle/],
    ['aa provide x.', /^line 2, column 1: aa is not a task of any process/],
    ['a precede bb.', /^line 2, column 11: bb is not a task/],
    ['d be task.', /^line 2, column 1: d is not a task of any process/],
    ['p have d. d provide x.', /^line 2, column 8: d is used as a task/],
    ['a have (priority be 9).', /^line 2, column 21: 9 is not a priority/],
    ['a have (due be "01/02/2030").', /is not a due time/],
    ['a have (due be 2030-02-30).', /is not a due time/],
    ['a have (room be x).\na have (room be y).', /^line 3, .*already has the room x, from line 2/],
    ['a have (role be { x, y }).', /already has the role x/],
    ['a have (rework be b).', /cannot go back to b/],
    ['a require _x.', /no questions or variables/],
  ] as const) {
    it(`is refused with ${JSON.stringify(text)}`, () =>
      assert.throws(() => compileProcesses(three + text), { name: 'TaclError', message: fault }))
  }

  it('may use relations and attributes that it declares', () => {
    const own = 'cites be relation. a cites b. cost be attribute. a have (cost be 3). x likes y.'
    assert.deepEqual(compileProcesses(three + own), compileProcesses(three))
  })

  it('may have 200 tasks, and no more', () => {
    const chain = (length: number) =>
      Array.from(
        { length },
        (_, at) =>
          `p have t${at}. t${at} be task. t${at} require d${at}. t${at} provide d${at + 1}.`,
      )
        .concat('p be process. p require d0.')
        .join('\n')
    assert.equal(compileProcesses(chain(200))[0].tasks.length, 200)
    assert.throws(() => compileProcesses(chain(201)), /may have 200 tasks/)
  })

  it('needs a process with tasks', () => {
    assert.throws(() => compileProcesses('# nothing'), /defines no process/)
    assert.throws(() => compileProcesses('\np be process.'), /line 2, column 1: p has no tasks/)
    assert.throws(
      () => compileProcesses('p be process.\np have { write }.\nwrite be tusk.'),
      /line 2, .*p has no tasks\. If write is one, add `write be task\.`/,
    )
  })
})

describe('a definition that was stored without its text', () => {
  it('is written as a text that gives the same process', () => {
    const examples = ['baseline', 'release', 'write-and-review'].map(name =>
      readFileSync(new URL(`../../../../examples/workflow/${name}.tacl`, import.meta.url), 'utf8'),
    )
    const own = `P be process. P have { a, b, "c's" }. { a, b, "c's" } be task. a have (actor be Ann).
      a provide x. b provide y. b have (role be r). Bo be r. "c's" require x. "c's" require y. a precede b.`
    const unplaced = process => ({
      ...process,
      tasks: process.tasks.map(({ line: _, ...task }) => task),
    })
    for (const source of [...examples, own]) {
      const [process] = compileProcesses(source)
      assert.deepEqual(compileProcesses(writeDefinition(process)).map(unplaced), [
        unplaced(process),
      ])
    }
  })
})
