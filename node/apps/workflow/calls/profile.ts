import { z } from 'zod'
import type { ProfileView } from '../../../../agents/apps/workflow/formats/views.ts'
import { workflowLimits as limits } from '../limits.ts'
import { changing, labelInput, reading } from './call.ts'

const wordInput = z
  .string()
  .max(limits.textChars)
  .refine(word => !word.includes('\0'), 'cannot hold a NUL character')

export const getProfile = reading(z.object({}), (_, { host, person }): ProfileView => {
  const { name, key } = host.members.self
  return { person: name, key, skills: [], ...person.about.get(''), tools: person.tools.all() }
})

export const setProfile = changing(
  z.object({
    fullName: z.string().trim().max(limits.nameChars).optional(),
    skills: z.array(labelInput).max(limits.skills).optional(),
  }),
  (input, { person: { about } }, later) => {
    const { fullName = about.get('')?.fullName, skills = about.get('')?.skills ?? [] } = input
    later(() => about.put('', { fullName: fullName || undefined, skills }))
  },
)

export const setTool = changing(
  z.object({
    application: labelInput,
    command: wordInput.min(1).nullable(),
    args: z.array(wordInput).max(limits.toolArgs).default([]),
  }),
  ({ application, command, args }, { person: { tools } }, later) => {
    if (command === null) later(() => tools.delete(application))
    else later(tools.putting(application, { application, command, args }))
  },
)
