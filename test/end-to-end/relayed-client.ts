import { type ChildProcess, spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { Client } from '../../node/doors/cli/client.ts'
import { AreError } from '../../node/errors.ts'
import type { PeerProcess } from './processes.ts'

const relayFile = fileURLToPath(new URL('relay.ts', import.meta.url))

/** A client for a peer in another network namespace. It passes on no progress. */
export class RelayedClient extends Client {
  private readonly relay: ChildProcess
  private readonly answers: PromiseWithResolvers<any>[] = []

  constructor({ client, prefix, home }: PeerProcess) {
    super(client.home)
    const [command, ...args] = [...prefix, process.execPath, '--import=tsx', relayFile, home]
    this.relay = spawn(command!, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] })
    this.relay.on('message', ({ id, result, error }: any) => {
      if (error) this.answers[id]!.reject(new AreError(error.code, error.message))
      else this.answers[id]!.resolve(result)
    })
  }

  override call(name: string, input: unknown): Promise<any> {
    const answer = Promise.withResolvers()
    this.relay.send({ id: this.answers.push(answer) - 1, name, input })
    return answer.promise
  }

  close(): void {
    this.relay.disconnect()
  }
}
