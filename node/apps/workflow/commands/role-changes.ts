import type { RoleChange } from '../../../../agents/apps/workflow/formats/views.ts'
import { lineAfter } from '../../../doors/cli/prompt.ts'
import { note, oneLine } from '../../../doors/cli/terminal.ts'
import { AreError } from '../../../errors.ts'
import { changeText } from '../wording.ts'

/** Names the running processes that are about to change. A person at a terminal is asked; a script is not. */
export async function announce(changes: RoleChange[], isAgreed = false): Promise<void> {
  for (const change of changes) note(oneLine(`Running process ${changeText(change)}.`))
  const { stdin: input, stderr: output } = process
  if (changes.length === 0 || isAgreed || !input.isTTY || !output.isTTY) return
  const answer = await lineAfter('Change them? [y/N] ')
  if (!/^y/i.test(answer.trim())) throw new AreError('conflict', 'Nothing was changed.')
}
