export const clients = ['npm', 'pnpm', 'yarn', 'yarn-classic', 'bun'] as const

export type Client = (typeof clients)[number]
