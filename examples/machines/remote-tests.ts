// Runs a project's tests at another machine, and brings their report home. That machine needs
// `are allow exec --to` this one, and shares `folder` as `project`. This one has a share `reports`
// with --write.
//   are run examples/machines/remote-tests.ts --args '{peer: "lab-1", folder: "/srv/app"}' --wait
import type { Host, Trip } from 'are-agents/agent'

export async function runTests(host: Host, cwd: string) {
  const flags = ['--test', '--test-reporter=tap', '--test-reporter-destination=report.tap']
  return (await host.exec('node', flags, { cwd })).code
}

export default async function remoteTests(
  trip: Trip,
  { peer, folder }: { peer: string; folder: string },
) {
  const code = await trip.at(peer, runTests, folder, { timeoutMs: 3_600_000 })
  const report = `${trip.home}:reports/${peer}.tap`
  await trip.copy(`${peer}:project/report.tap`, report)
  return { passed: code === 0, report }
}
