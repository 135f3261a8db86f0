import { existsSync } from 'node:fs'
import { apps } from '../../../node/apps/index.ts'
import type { Story } from '../story.ts'
import { agentStories } from './agents.ts'
import { journeyStories } from './journeys.ts'
import { mailStories } from './mail.ts'
import { settingStories } from './settings.ts'

// In the peer's order, since an application's stories may build on those of one that it needs.
const ofApps = await Promise.all(
  apps
    .map(({ name }) => new URL(`../../node/apps/${name}/release-stories.ts`, import.meta.url))
    .filter(file => existsSync(file))
    .map(async file => (await import(file.href)).stories),
)

/** By the name under which fixtures know them. */
export const stories: Record<string, Story> = {
  ...agentStories,
  ...journeyStories,
  ...mailStories,
  ...settingStories,
  ...Object.assign({}, ...ofApps),
}
