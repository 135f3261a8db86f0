import type { VNode } from 'preact'
import type { VersionView } from '../../../../agents/apps/workflow/formats/views.ts'
import { download } from '../../../doors/console/web/files.ts'
import { ActionButton } from '../../../doors/console/web/parts/action-button.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'

interface Props {
  instance: string
  file: VersionView
}

export function FileButton({ instance, file }: Props): VNode {
  const { deliverable, version, name, here } = file
  async function save(): Promise<void> {
    download(name, (await call('workflow-file', { instance, deliverable, version })).base64)
  }
  if (!here) return <span class="muted">{name} is on its way</span>
  return (
    <ActionButton class="link" act={save}>
      <span class="unseen">Download </span>
      {name}
    </ActionButton>
  )
}
