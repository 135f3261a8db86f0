// Runs inside a peer's network namespace, where its loopback API is, and calls it for the test.
import { Client } from '../../node/doors/cli/client.ts'
import { homeAt } from '../../node/home/layout.ts'

const client = new Client(homeAt(process.argv[2]))

process.on('message', ({ id, name, input }: any) => {
  client.call(name, input).then(
    result => process.send!({ id, result }),
    ({ code, message }) => process.send!({ id, error: { code, message } }),
  )
})
process.on('disconnect', () => process.exit())
