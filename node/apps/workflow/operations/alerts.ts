// No agent and no other peer has a way to these: they are neither calls nor services.
import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import { setTool } from '../calls/profile.ts'
import { type Context, operation } from '../parts.ts'

export const alertOperations = {
  'profile-notifier': operation({
    summary: 'Get the command that is run for each alert',
    input: z.object({}),
    run: (_, { workflow }: Context<never>) => ({ notifier: workflow.alerts.notifier }),
  }),

  'profile-notify': operation({
    summary: 'Set or remove the command that is run for each alert',
    input: setTool.input.omit({ application: true }),
    async run({ command, args }, { host, workflow: { alerts } }: Context<never>) {
      alerts.setNotifier(command === null ? undefined : { command, args })
      await host.store.durable()
      return { notifier: alerts.notifier }
    },
  }),

  'profile-notify-test': operation({
    summary: 'Run the notify command with a test alert',
    input: z.object({}),
    async run(_, { host, workflow: { alerts } }: Context<never>) {
      if (!alerts.notifier)
        throw new AreError('not-found', 'No program is set. Choose one with `are profile notify`.')
      const text = `Test: alerts for ${host.members.self.name} come this way.`
      if (await alerts.send({ id: 'test', kind: 'test', text }))
        return { notifier: alerts.notifier }
      throw new AreError('conflict', alerts.notifier?.failure ?? 'The notify command failed.')
    },
  }),
}
