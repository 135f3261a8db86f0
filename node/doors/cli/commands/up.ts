import { type Command, Option } from 'commander'
import type { PeerOptions } from '../../../peer-options.ts'
import { repeated, wholeNumber } from '../parsers.ts'
import type { Session } from '../session.ts'
import { colours, note, noteColours, say } from '../terminal.ts'

type UpOptions = PeerOptions & { logLevel: string; service?: string[] }

export function addUpCommand(program: Command, session: Session): void {
  program
    .command('up')
    .description('run this peer in the foreground; its name and ports are remembered')
    .option('--name <name>', "the peer's name (default: the machine's)")
    .option('--join <token>', 'join the network of the peer that ran `are invite`')
    .option(
      '--listen <multiaddr>',
      'for other peers; may be repeated (default: /ip4/0.0.0.0/tcp/0)',
      repeated,
    )
    .option('--api <host:port>', 'for commands (default: 127.0.0.1:0)')
    .option(
      '--fipa-http <host:port>',
      'exchange mail with JADE and other FIPA platforms (default: off)',
    )
    .option('--mdns', 'find members by multicast (the default)')
    .option('--no-mdns', 'use no multicast')
    .option('--bootstrap <host:port>', 'where a member listens; may be repeated', repeated)
    .addOption(new Option('--no-bootstrap', 'forget the bootstrap addresses').preset([]))
    .option('--announce <multiaddr>', 'an outside address of this peer; may be repeated', repeated)
    .addOption(new Option('--no-announce', 'forget the announced addresses').preset([]))
    .option(
      '--neighbours <count>',
      'standing links to pick in a large network (default: 6)',
      wholeNumber(1),
    )
    .option('--upstream <url>', 'an npm registry for what no peer has (default: none)')
    .addOption(new Option('--no-upstream', 'forget the upstream').preset(''))
    .option('--service <file>', 'offer agents a service of your own; may be repeated', repeated)
    .addOption(
      new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'),
    )
    .action(async ({ logLevel, service: services, ...options }: UpOptions, command: Command) => {
      // Only this command pays for loading libp2p.
      const [{ openPeer }, { peerLog }, { mistakeIn }] = await Promise.all([
        import('../../../peer.ts'),
        import('../peer-log.ts'),
        import('../../../option-mistakes.ts'),
      ])
      const mistake = mistakeIn(options)
      if (mistake) command.error(`error: ${mistake}`)
      const log = peerLog(logLevel)
      const peer = await openPeer({ ...options, services, home: session.client.home.folder }, log)
      // A second Ctrl-C finds no listener, and ends the process at once. That loses nothing either.
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void peer.stop())

      const { mesh, core } = peer
      const { name } = core.members.self
      const { exclusion } = mesh.standing()
      const ready = {
        name,
        peerId: mesh.peerId,
        addresses: mesh.addresses(),
        api: peer.apiUrl(),
        fipaHttp: peer.fipaUrl,
        pid: process.pid,
        problem: exclusion,
      }
      session.print(ready, () => {
        say(`${colours.bold(name)} is up at ${mesh.listening().join(', ')} (pid ${process.pid}).`)
        if (peer.fipaUrl) say(`FIPA platforms reach its network at ${peer.fipaUrl}.`)
        const hint =
          mesh.peers().length === 0 ? 'Run `are invite` in another terminal to add a machine. ' : ''
        note(noteColours.dim(`${hint}Ctrl-C stops this peer.`))
      })
      if (exclusion) note(`${noteColours.yellow('warning:')} ${exclusion}`)
      await peer.closed
      log.info({ name }, 'Stopped')
    })
}
