import { relative } from 'node:path'
import type { Missed } from '../../../../agents/apps/packages/formats/search.ts'
import {
  colours,
  counted,
  flag,
  note,
  noteColours,
  safe,
  say,
} from '../../../doors/cli/terminal.ts'
import { doubtTexts } from '../doubt-texts.ts'
import type { Mined } from '../operations/mining-views.ts'

type Of<Status> = Extract<Mined, { status: Status }>

const untriedShown = 5

export function showMined(mined: Mined): void {
  if (mined.status === 'solved') showProgram(mined)
  if (mined.status === 'planned') showPlan(mined)
}

/** What the user should know besides the result. It goes to standard error, also with `--json`. */
export function showAdvice(mined: Mined): void {
  const { id } = mined
  if ('missed' in mined) showMissed(mined.missed)
  if ('error' in mined) note(`${noteColours.red('error:')} ${safe(mined.error)}`)
  if (mined.status === 'running') showGoingOn(id)
  if (mined.status === 'planned')
    note(`Nothing was run or written. Add --example 'ARGUMENTS => RESULT' to get a tested program.`)
  if (mined.status === 'unsolved') showShortfall(mined)
  if (mined.status === 'solved') showDoubts(mined)
}

export function showGoingOn(id: number): void {
  const ways = `Wait for it with \`are history ${id} --out DIR\`, or end it with \`are cancel ${id}\`.`
  note(`Request ${id} goes on. ${ways}`)
}

function showProgram({ expression, steps, examples, package: written }: Of<'solved'>): void {
  say(colours.bold(safe(expression)))
  for (const step of steps) say(safe(`  ${step.name}@${step.version} ${step.export}`))
  const tested =
    ['the example', 'both examples'][examples.length - 1] ?? `all ${examples.length} examples`
  const place = written ? ` Written to ${shortest(written.out)}.` : ''
  say(safe(`It gives ${tested}.${place}`))
}

function showPlan({ plan }: Of<'planned'>): void {
  say(colours.yellow('Unvalidated plan'))
  for (const [at, { words, domain, candidates }] of plan.entries()) {
    say(`${at + 1}. ${colours.bold(safe(words))}${domain ? colours.dim(safe(` (${domain})`)) : ''}`)
    for (const { name, version, functions } of candidates)
      say(safe(`   ${name}@${version}${functions.length > 0 ? `: ${functions.join(', ')}` : ''}`))
    if (candidates.length === 0) say('   No package fits these words.')
  }
}

function showDoubts(mined: Of<'solved'>): void {
  const { id, alternatives, package: written } = mined
  for (const warning of written?.warnings ?? []) warn(warning)
  for (const doubt of doubtTexts(mined)) warn(doubt)
  for (const { expression, args, chosen, gives } of alternatives)
    warn(`${expression} fits too. For ${args} it gives ${gives}, and the program above ${chosen}.`)
  if (alternatives.length > 0) note('Add that input as an --example to choose.')
  if (!written) note(`Write it as a package with \`are history ${id} --out DIR\`.`)
  note(noteColours.dim(`Is it right? \`are accept ${id} [--share]\` or \`are reject ${id}\``))
}

function showShortfall({ closest, untried }: Of<'unsolved'>): void {
  if (closest) {
    note(safe(`The closest attempt is ${closest.expression}`))
    for (const { args, wanted, gives } of closest.results)
      note(safe(`  ${args} gives ${gives}${gives === wanted ? '' : `, not ${wanted}`}`))
  }
  for (const { name, version, reason } of untried.slice(0, untriedShown))
    warn(`${name}@${version} could not be tried. ${reason}`)
  if (untried.length > untriedShown)
    warn(`Nor could ${counted(untried.length - untriedShown, 'other package')}; see --json.`)
  note('Check the examples, use other words, or bring a package that does it with `are add`.')
}

function showMissed(missed: Missed[]): void {
  for (const { peer, reason } of missed) warn(`${peer} was not searched. ${reason}`)
}

export function warn(text: string): void {
  flag('note:', text)
}

function shortest(path: string): string {
  const near = relative('.', path)
  return near === '' || near.startsWith('..') ? path : near
}
