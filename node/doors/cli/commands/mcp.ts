import type { Command } from 'commander'
import type { Session } from '../session.ts'

export function addMcpCommand(program: Command, session: Session): void {
  program
    .command('mcp')
    .description('serve a coding assistant by the Model Context Protocol')
    .option('--with-grants', 'let what it launches use your grants: exec, write, fetch, native')
    .action(async ({ withGrants = false }: { withGrants?: boolean }) => {
      const { serveAssistant } = await import('../../mcp/mcp-server.ts')
      serveAssistant(session.client, { withGrants })
    })
}
