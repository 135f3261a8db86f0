import { randomInt } from 'node:crypto'
import { Command } from 'commander'
import { wholeNumber } from '../../../node/doors/cli/parsers.ts'
import { Lab } from '../processes.ts'
import { type Plan, runChaos } from './run.ts'

const faultsShown = 30

const plan = new Command('npm run chaos --')
  .description(
    'Kills, pauses and rolls back real peers while their agents roam and mail each other.',
  )
  .option('--peers <n>', 'processes on loopback', wholeNumber(2), 5)
  .option('--agents <n>', 'roaming agents', wholeNumber(2), 50)
  .option('--messages <n>', 'numbered messages in all', wholeNumber(0), 10_000)
  .option('--kills <n>', 'times that a peer gets kill -9', wholeNumber(0), 100)
  .option('--pauses <n>', 'times that a peer gets SIGSTOP', wholeNumber(0), 10)
  .option('--rollbacks <n>', 'times that a home is put back from a copy', wholeNumber(0), 3)
  .option('--seed <n>', 'fixes the random choices', wholeNumber(0), randomInt(2 ** 32))
  .parse()
  .opts<Plan>()

const lab = new Lab()
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => lab.close().then(() => process.exit(1)))
}
console.log(`${plan.peers} peers, ${plan.agents} agents, seed ${plan.seed}`)
try {
  const report = await runChaos(lab, plan, kill => {
    if (kill % 10 === 0) console.error(`  ${kill} of ${plan.kills} kills`)
  })
  console.log(`messages  ${report.delivered} of ${plan.messages} delivered`)
  console.log(`kills     ${plan.kills}, ${report.killsInTraffic} of them with messages under way`)
  console.log(`pauses    ${plan.pauses}, and then ${plan.rollbacks} rollbacks`)
  console.log(`hops      ${report.hops}, and ${report.failedMoves} moves that were given up`)
  console.log(`duration  ${(report.durationMs / 1000).toFixed(1)} s`)
  for (const fault of report.faults.slice(0, faultsShown)) console.log(`  ${fault}`)
  if (report.faults.length === 0) console.log('Every guarantee held.')
  else {
    console.log(`${report.faults.length} faults.`)
    process.exitCode = 1
  }
} finally {
  await lab.close()
}
