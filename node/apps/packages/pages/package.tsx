import type { VNode } from 'preact'
import { Command, shellWord } from '../../../doors/console/web/parts/command.tsx'
import { Card, Facts, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { PeerNames } from '../../../doors/console/web/parts/links.tsx'
import { Badge, Empty, Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import type { OutputOf } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { sizeOf } from '../../../doors/console/web/wording.ts'
import { standings } from '../wording.ts'
import { PackageLink } from './package-link.tsx'
import { Readme } from './readme.tsx'

export function PackagePage({ spec }: { spec: string }): VNode {
  const [, name = spec, range] = /^(.[^@]*)@(.+)$/.exec(spec) ?? []
  const info = useAnswer('info', { name, range }, ['peers', 'packages'])
  const title = (
    <>
      {name} <span class="muted">{info.value?.version}</span>
    </>
  )
  return (
    <>
      <Heading title={title} aside={<a href={linkTo('warehouse')}>Back to the search</a>}>
        {info.value?.description}
      </Heading>
      <Loaded answer={info}>{profile => <Profile {...profile} />}</Loaded>
    </>
  )
}

function Profile(profile: OutputOf<'info'>): VNode {
  const {
    name,
    version,
    readme,
    problem,
    versions,
    dependencies = [],
    installScripts = [],
  } = profile
  const deprecated = versions.find(row => row.version === version)?.deprecated
  const tagsOf = (tagged: string): string[] =>
    Object.keys(profile.tags).filter(tag => profile.tags[tag] === tagged)
  const spec = shellWord(`${name}@${version}`)
  return (
    <div class="split">
      <Card title="README">
        <Problem tone="warn" error={problem} />
        {readme ? <Readme markdown={readme} /> : !problem && <Empty>This package has none.</Empty>}
      </Card>
      <div class="stack first-on-phones">
        <Card title="Install">
          <Command
            text={`npm install --registry ${shellWord(`${location.origin}/npm/`)} ${spec.startsWith('-') ? '-- ' : ''}${spec}`}
          />
          {profile.standing !== 'mirror' && (
            <p class="muted">
              It needs the token that <code>are npm-config</code> prints.
            </p>
          )}
          <Problem tone="warn" error={deprecated && `Deprecated: ${deprecated}`} />
          <Problem tone="warn" error={profile.notices.join('\n')} />
          {installScripts.length > 0 && (
            <Problem
              tone="warn"
              error={`npm will run its scripts: ${installScripts.join(', ')}. \`--ignore-scripts\` prevents that.`}
            />
          )}
          <Facts
            facts={{
              Name: standings[profile.standing],
              Licence: profile.license,
              Author: profile.author,
              Keywords: profile.keywords?.join(', '),
            }}
          />
        </Card>
        <Card title="Versions">
          <Table
            rows={versions}
            empty=""
            columns={{
              Version: row => (
                <>
                  <a href={linkTo('warehouse', `${name}@${row.version}`)}>{row.version}</a>{' '}
                  {row.conflict && <Badge tone="warn">conflict</Badge>}
                  {row.deprecated && <Badge tone="warn">deprecated</Badge>}{' '}
                  <span class="muted">{tagsOf(row.version).join(', ')}</span>
                </>
              ),
              'Held by': row => <PeerNames peers={row.peers} />,
              'Added by': row => row.addedBy,
              Size: row => sizeOf(row.sizeBytes),
            }}
          />
          {profile.withdrawn.length > 0 && (
            <p class="muted">
              Withdrawn: {profile.withdrawn.map(it => `${it.version} by ${it.by}`).join(', ')}.
            </p>
          )}
          {profile.absent.length > 0 && (
            <p class="muted">No answer from {profile.absent.join(', ')}.</p>
          )}
        </Card>
        <Card title="Dependencies">
          <Table
            rows={dependencies}
            empty="None."
            columns={{ Package: one => <PackageLink name={one.name} />, Range: one => one.range }}
          />
        </Card>
      </div>
    </div>
  )
}
