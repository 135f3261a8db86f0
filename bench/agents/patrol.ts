// For ever: answers a number with its sum over all peers, and moves on with a large journal.
import type { Host, Trip } from 'are-agents/agent'

export async function echo(host: Host, number: number): Promise<{ number: number; load: string }> {
  await host.use('warehouse').count()
  return { number, load: crypto.randomUUID().repeat(2000) }
}

export default async function patrol(trip: Trip): Promise<unknown> {
  const question = await trip.receive<number>()
  const peers = trip.peers({ all: true })
  const rows = await trip.each(peers, echo, question.content)
  await trip.go(peers[question.content % peers.length] as string)
  const sum = rows.reduce((total, row) => total + ('value' in row ? row.value.number : 0), 0)
  trip.reply(question, { performative: 'inform', content: sum })
  return trip.again()
}
