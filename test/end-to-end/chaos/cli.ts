import { randomInt } from 'node:crypto'
import { Command } from 'commander'
import { wholeNumber } from '../../../node/doors/cli/parsers.ts'
import { Lab } from '../processes.ts'
import { type Plan, runChaos } from './run.ts'

const faultsShown = 30

const plan = new Command('npm run chaos --')
  .description('Kills real peers at random while their agents roam and mail each other.')
  .option('--peers <n>', 'processes on loopback', wholeNumber(2), 5)
  .option('--agents <n>', 'roaming agents', wholeNumber(2), 50)
  .option('--messages <n>', 'numbered messages in all', wholeNumber(0), 10_000)
  .option('--kills <n>', 'times that a peer gets kill -9', wholeNumber(0), 100)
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
  console.log(`hops      ${report.hops}, and ${report.failedMoves} moves that were given up`)
  console.log(`duration  ${(report.durationMs / 1000).toFixed(1)} s`)
  for (const fault of report.faults.slice(0, faultsShown)) console.log(`  ${fault}`)
  if (report.faults.length === 0) console.log('Nothing was lost, doubled or out of order.')
  else {
    console.log(`${report.faults.length} faults.`)
    process.exitCode = 1
  }
} finally {
  await lab.close()
}
