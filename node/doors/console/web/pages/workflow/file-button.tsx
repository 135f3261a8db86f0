import type { VNode } from 'preact'
import type { VersionView } from '../../../../../../agents/formats/workflow/views.ts'
import { download } from '../../files.ts'
import { call } from '../../peer/api.ts'
import type { Action } from '../../peer/use-action.ts'

interface Props {
  instance: string
  file: VersionView
  action: Action
}

export function FileButton({ instance, file, action }: Props): VNode {
  const { deliverable, version, name, here } = file
  async function save(): Promise<void> {
    download(name, (await call('workflow-file', { instance, deliverable, version })).base64)
  }
  if (!here) return <span class="muted">{name} is on its way</span>
  return (
    <button
      type="button"
      class="link"
      aria-label={`Download ${name}`}
      onClick={() => action.run(save)}
    >
      {name}
    </button>
  )
}
