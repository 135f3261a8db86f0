import type { Story } from '../story.ts'
import { agentStories } from './agents.ts'
import { holdingStories } from './holdings.ts'
import { mailStories } from './mail.ts'

/** By the name under which fixtures know them. */
export const stories: Record<string, Story> = {
  ...agentStories,
  ...mailStories,
  ...holdingStories,
}
