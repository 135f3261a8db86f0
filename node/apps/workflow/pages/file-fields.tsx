import type { VNode } from 'preact'
import { type Upload, uploadOf } from '../../../doors/console/web/files.ts'
import { Field } from '../../../doors/console/web/parts/form.tsx'
import { workflowLimits } from '../limits.ts'

interface Props {
  deliverables: string[]
  /** What was saved in it serves instead. */
  hasTool?: boolean
}

export function FileFields({ deliverables, hasTool }: Props): VNode[] {
  return deliverables.map(deliverable => (
    <Field
      key={deliverable}
      label={`File for ${deliverable}${hasTool ? ', unless you saved it in your tool' : ''}`}
      isWide
    >
      <input type="file" name="file" required={!hasTool} />
    </Field>
  ))
}

export function filesIn(
  data: FormData,
  deliverables: string[],
): Promise<(Upload & { deliverable?: string })[]> {
  const chosen = [...(data.getAll('file') as File[]).entries()].filter(([, file]) => file.name)
  return Promise.all(
    chosen.map(async ([at, file]) => ({
      deliverable: deliverables[at],
      ...(await uploadOf(file, workflowLimits.fileBytes)),
    })),
  )
}
