import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'

/** Holds a loopback port, as some other program might. Without a number it takes a free one. */
export async function occupyPort(wanted = 0) {
  const server = createServer(socket => socket.destroy()).listen(wanted, '127.0.0.1')
  await once(server, 'listening')
  return { port: (server.address() as AddressInfo).port, free: () => once(server.close(), 'close') }
}

export async function freePort(): Promise<number> {
  const { port, free } = await occupyPort()
  await free()
  return port
}
