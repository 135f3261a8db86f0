import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { catalogueLimits } from '../../../../../node/apps/packages/catalogue/limits.ts'
import { integrityOf } from '../outside-registry.ts'
import { type Team, useTeam } from '../warehouse/team.ts'
import { RegistryClient } from './registry-client.ts'

/** A team whose peers mend their copies quickly, with ways to look at its registries and disks. */
export function useCatalogue(names: string[]) {
  const usual = { ...catalogueLimits }
  before(() => void Object.assign(catalogueLimits, { repairMs: 50, lostAfterMs: 1000 }))
  const teamOf: () => Team = useTeam(names, {}, { isCleared: false })
  after(() => void Object.assign(catalogueLimits, usual))
  return {
    teamOf,
    async npm(peer: string) {
      const { token } = await teamOf().at(peer, 'npm-config')
      return new RegistryClient(teamOf().peers[peer].host.apiUrl, token)
    },
    withoutToken: (peer: string) => new RegistryClient(teamOf().peers[peer].host.apiUrl),
    /** The running peers that have that tarball on their disks. */
    holdersOf(integrity: string): string[] {
      return Object.keys(teamOf().peers)
        .filter(peer => {
          const shelf = teamOf().path(`home-${peer}/warehouse/tarballs`)
          const files = readdirSync(shelf).filter(file => file.endsWith('.tgz'))
          return files.some(file => integrityOf(readFileSync(join(shelf, file))) === integrity)
        })
        .sort()
    },
    async findings(peer: string): Promise<string> {
      const { findings } = await teamOf().at(peer, 'doctor')
      return findings.flatMap(it => (it.topic === 'packages' ? it.message : [])).join('\n')
    },
  }
}
