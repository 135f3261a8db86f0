import type { VNode } from 'preact'
import type { VersionView } from '../../../../agents/apps/workflow/formats/views.ts'
import { download } from '../../../doors/console/web/files.ts'
import { call } from '../../../doors/console/web/peer/api.ts'
import type { Action } from '../../../doors/console/web/peer/use-action.ts'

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
