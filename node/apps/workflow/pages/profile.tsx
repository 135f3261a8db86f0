import type { VNode } from 'preact'
import type { ProfileView } from '../../../../agents/apps/workflow/formats/views.ts'
import { shellWord } from '../../../doors/console/web/parts/command.tsx'
import { ActionForm, Field, Options, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card, Facts } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linesOf } from '../../../doors/console/web/wording.ts'

/** `applications` are those that the agenda's tasks ask for. */
export function Profile({ applications }: { applications: string[] }): VNode {
  const profile = useAnswer('profile', {}, ['workflow', 'time'])
  const setTool = ({ application = '', command = '', args }: Typed): Promise<unknown> =>
    call('profile-tool', { application, command: command.trim(), args: linesOf(args) })
  const setFacts = ({ fullName = '', skills = '' }: Typed): Promise<unknown> =>
    call('profile-set', {
      fullName,
      skills: skills
        .split(',')
        .map(skill => skill.trim())
        .filter(Boolean),
    })
  return (
    <Card title="Profile">
      <Loaded answer={profile}>
        {({ person, fullName, skills, tools }) => (
          <>
            <Facts facts={{ 'Known as': person, Name: fullName, Skills: skills.join(', ') }} />
            <Tools tools={tools} />
            <details>
              <summary>Choose a tool</summary>
              <ActionForm verb="Save the tool" act={setTool}>
                <Field label="Application" isWide>
                  <input name="application" list="applications" required />
                </Field>
                <datalist id="applications">
                  <Options values={[...new Set(applications)]} />
                </datalist>
                <Field label="Program on the peer's machine" isWide>
                  <input name="command" class="code" required />
                </Field>
                <Field label="Arguments before the files, one to a line" isWide>
                  <textarea name="args" class="code" rows={1} />
                </Field>
              </ActionForm>
            </details>
            <details>
              <summary>Change name and skills</summary>
              <ActionForm verb="Save the profile" act={setFacts}>
                <Field label="Full name" isWide>
                  <input name="fullName" defaultValue={fullName} />
                </Field>
                <Field label="Skills, with commas between" isWide>
                  <input name="skills" defaultValue={skills.join(', ')} />
                </Field>
              </ActionForm>
            </details>
          </>
        )}
      </Loaded>
    </Card>
  )
}

function Tools({ tools }: Pick<ProfileView, 'tools'>): VNode {
  const action = useAction()
  return (
    <>
      <ul class="hops">
        {tools.map(({ application, command, args }) => (
          <li key={application}>
            <span class="finding">
              {application}
              <code class="muted">{[command, ...args].map(shellWord).join(' ')}</code>
            </span>
            <button
              type="button"
              class="quiet"
              aria-label={`Remove the tool for ${application}`}
              onClick={() => action.run(() => call('profile-tool', { application, command: null }))}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
      <Problem error={action.error} />
    </>
  )
}
