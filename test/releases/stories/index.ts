import type { Story } from '../story.ts'
import { agentStories } from './agents.ts'
import { fleetStories } from './fleet.ts'
import { holdingStories } from './holdings.ts'
import { mailStories } from './mail.ts'
import { workflowStories } from './workflow.ts'

/** By the name under which fixtures know them. */
export const stories: Record<string, Story> = {
  ...agentStories,
  ...mailStories,
  ...holdingStories,
  ...fleetStories,
  ...workflowStories,
}
