// npm run simulate -- --seeds N [--from S], or: --seed S [--trace]
import { disasterKinds } from './workload/disaster.ts'
import '../../node/platform/polyfill.ts'
import { parseArgs } from 'node:util'
import { simulate } from './simulate.ts'

const usage =
  'Usage: npm run simulate -- [--seeds N] [--from S] [--seed S] [--disaster KIND] [--journeys] [--trace]'

function readArguments() {
  const text = { type: 'string' } as const
  const flag = { type: 'boolean' } as const
  try {
    const { values } = parseArgs({
      options: { seeds: text, from: text, seed: text, disaster: text, journeys: flag, trace: flag },
    })
    const first = Number(values.seed ?? values.from ?? 1)
    const count = values.seed === undefined ? Number(values.seeds ?? 1000) : 1
    if (!Number.isSafeInteger(first) || !Number.isSafeInteger(count) || first < 0 || count < 1) {
      throw new Error('Seeds are whole numbers, and at least one must run.')
    }
    const disaster = disasterKinds.find(kind => kind === values.disaster)
    if (disaster !== values.disaster)
      throw new Error(`A disaster is one of ${disasterKinds.join(', ')}.`)
    if (disaster && values.journeys) throw new Error('Journeys are simulated without disasters.')
    const trace = values.trace ? console.log : undefined
    return { first, count, disaster, journeys: values.journeys, trace }
  } catch (error) {
    console.error(`${error.message}\n${usage}`)
    process.exit(2)
  }
}

const { first, count, ...options } = readArguments()
const totals: Record<string, number> = {}
const began = performance.now()
let failures = 0
for (let done = 1; done <= count; done++) {
  try {
    const tally = await simulate(first + done - 1, options)
    for (const [what, amount] of Object.entries(tally)) totals[what] = (totals[what] ?? 0) + amount
  } catch (error) {
    failures++
    console.error(error.message)
  }
  if (done % 500 === 0 && done < count) console.error(`${done} of ${count} seeds`)
}
const msPerSeed = Math.round((performance.now() - began) / count)
const amounts = Object.entries(totals).map(([what, sum]) => `${sum.toLocaleString('en')} ${what}`)
console.log(`${count - failures} of ${count} seeds passed, at ${msPerSeed} ms a seed.`)
if (amounts.length > 0) console.log(`${amounts.join(', ')}.`)
process.exitCode = failures > 0 ? 1 : 0
