import { Fragment, type VNode } from 'preact'
import type { DefinitionView } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionForm, Confirm, Field, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Empty, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo, useParams } from '../../../doors/console/web/route.ts'
import { fallsToStarter } from '../wording.ts'
import { EditorPage } from './editor.tsx'
import { FileFields, filesIn } from './file-fields.tsx'
import { PlanFields, planIn } from './plan.tsx'
import { Assign, differ, Ticks, useMemberNames, useTicks } from './roles.tsx'

/** The subject is a process to edit. */
export function DefinitionsPage({ subject }: { subject: string }): VNode {
  const isNew = useParams().new !== undefined
  return subject || isNew ? <EditorPage process={subject} /> : <Definitions />
}

function Definitions(): VNode {
  const definitions = useAnswer('workflow-definitions', {}, ['workflow', 'time'])
  const members = useMemberNames()
  const editor = linkTo('definitions', '', { new: '1' })
  return (
    <>
      <Heading title="Definitions" aside={<a href={editor}>Define a process</a>}>
        The processes that you can start, and who does what in them.
      </Heading>
      <Loaded answer={definitions}>
        {all =>
          all.length === 0 ? (
            <div class="card">
              <Empty>
                None yet. <a href={editor}>Begin with an example</a>, or with a file of your own.
              </Empty>
            </div>
          ) : (
            all.map(one => <Definition key={one.process} definition={one} members={members} />)
          )
        }
      </Loaded>
    </>
  )
}

function Definition({
  definition,
  members,
}: {
  definition: DefinitionView
  members: string[]
}): VNode {
  const { process, version, holders, inputs, tasks } = definition
  const [ticks, tick] = useTicks(holders)
  async function start(typed: Typed, data: FormData): Promise<void> {
    const { instance } = await call('workflow-start', {
      ...planIn(typed),
      process,
      title: typed.title,
      roles: ticks,
      files: await filesIn(data, inputs),
    })
    location.hash = linkTo('processes', instance)
  }
  const aside = (
    <div class="row">
      <a href={linkTo('definitions', process)}>Read or edit</a>
      <Confirm
        verb="Remove"
        subject={process}
        onConfirm={() => call('workflow-undefine', { process })}
      >
        It can no longer be started here. The processes that are running go on.
      </Confirm>
    </div>
  )
  return (
    <Card title={process} aside={aside}>
      <p class="muted">
        Version {version}: {tasks.map(({ task }) => task).join(', ')}
      </p>
      {ticks.map(({ role, people }, at) => {
        const { people: saved, unknown = [] } = holders[at] ?? {}
        const isStarters = people.length === 0 && fallsToStarter(role, definition)
        const remark =
          unknown.length > 0
            ? `Left out, as no member has the name: ${unknown.join(', ')}`
            : isStarters && 'With no tick, whoever starts it'
        return (
          <Fragment key={role}>
            <Ticks {...{ role, people, members, remark }} onChange={now => tick(role, now)} />
            {differ(people, saved) && (
              <Assign {...{ process, role, people }} onDone={() => tick(role)} />
            )}
          </Fragment>
        )
      })}
      <ActionForm verb="Start" act={start} draft={`start ${process}`}>
        <FileFields deliverables={inputs} />
        <Field label="Title (optional)">
          <input name="title" />
        </Field>
        <PlanFields unset="each task's own" />
      </ActionForm>
    </Card>
  )
}
