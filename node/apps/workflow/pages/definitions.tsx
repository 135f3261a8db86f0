import type { VNode } from 'preact'
import type { DefinitionView, PersonView } from '../../../../agents/apps/workflow/formats/views.ts'
import { checked } from '../../../doors/console/web/files.ts'
import { ActionForm, Confirm, Field, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { definitionIn } from '../definition-file.ts'
import { workflowLimits } from '../limits.ts'
import { fallsToStarter } from '../wording.ts'
import { FileFields, filesIn } from './file-fields.tsx'
import { PlanFields, planIn } from './plan.tsx'

export function Definitions(): VNode {
  const definitions = useAnswer('workflow-definitions', {}, ['workflow', 'time'])
  const people = useAnswer('workflow-people', {}, ['workflow', 'peers']).value ?? []
  async function define(_: Typed, data: FormData): Promise<void> {
    const file = checked(data.get('file') as File, workflowLimits.sourceBytes)
    await call('workflow-define', definitionIn(new Uint8Array(await file.arrayBuffer()), file.name))
  }
  return (
    <>
      <Loaded answer={definitions}>
        {all => all.map(one => <Definition key={one.process} definition={one} people={people} />)}
      </Loaded>
      <Card title="Add a definition">
        <ActionForm verb="Define" act={define}>
          <Field label="A TACL file. One that names a known process gives it a new version" isWide>
            <input type="file" name="file" required />
          </Field>
        </ActionForm>
      </Card>
    </>
  )
}

function Definition({
  definition,
  people,
}: {
  definition: DefinitionView
  people: PersonView[]
}): VNode {
  const { process, version, roles, inputs, tasks } = definition
  const action = useAction()
  async function start(typed: Typed, data: FormData): Promise<void> {
    const { instance } = await call('workflow-start', {
      ...planIn(typed),
      process,
      title: typed.title,
      files: await filesIn(data, inputs),
    })
    location.hash = linkTo('processes', instance)
  }
  const remove = (
    <Confirm
      verb="Remove"
      subject={process}
      onConfirm={() => action.run(() => call('workflow-undefine', { process }))}
    >
      It can no longer be started here. The processes that are running go on.
    </Confirm>
  )
  return (
    <Card title={process} aside={remove}>
      <p class="muted">
        Version {version}: {tasks.map(({ task }) => task).join(', ')}
      </p>
      <Problem error={action.error} />
      {roles.map(role => (
        <Role key={role} role={role} definition={definition} people={people} />
      ))}
      <ActionForm verb="Start" act={start}>
        <FileFields deliverables={inputs} />
        <Field label="Title (optional)">
          <input name="title" />
        </Field>
        <PlanFields unset="each task's own" />
      </ActionForm>
    </Card>
  )
}

interface RoleProps {
  role: string
  definition: DefinitionView
  people: PersonView[]
}

/** With a button, since running processes follow each change. */
function Role({ role, definition, people }: RoleProps): VNode {
  const holds = ({ roles }: PersonView): boolean =>
    roles.some(held => held.toLowerCase() === role.toLowerCase())
  const holders = people.filter(holds).map(({ person }) => person)
  const assign = (_: Typed, data: FormData): Promise<unknown> =>
    call('workflow-assign', { role, people: data.getAll('person') as string[] })
  return (
    <details>
      <summary>
        <span>{role}</span>:{' '}
        {holders.join(', ') ||
          (fallsToStarter(role, definition) ? 'whoever starts it' : 'no one yet')}
      </summary>
      <ActionForm key={holders.join()} verb="Assign" act={assign}>
        <fieldset class="row choices" aria-label={role}>
          {people.map(one => (
            <label key={one.key}>
              <input type="checkbox" name="person" value={one.person} defaultChecked={holds(one)} />{' '}
              {one.person}
            </label>
          ))}
        </fieldset>
      </ActionForm>
    </details>
  )
}
