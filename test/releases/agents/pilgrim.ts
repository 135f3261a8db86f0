// Its journal holds every kind of record and note, which each later release must replay.
export const double = (_, number) => 2 * number
export const refuse = () => Promise.reject(Object.assign(new Error('No.'), { code: 'E' }))
export const count = host => host.use('warehouse').count()

export default async function pilgrim(trip, round = 0) {
  if (round === 0) return trip.again(1)
  const drawn = [Math.random(), Math.random(), crypto.randomUUID(), Date.now()]
  const values = [
    await trip.at('a', double, 1),
    await trip.map(double, [2, 3, 4]),
    await trip
      .at('b', refuse, 'a longer input, kept as a digest', { retries: 1 })
      .catch(e => e.code),
    await Promise.race([trip.sleep(1), trip.receive()]),
  ]
  trip.emit(values)
  await trip.go('b')
  trip.reply(await trip.receive(), { performative: 'inform', content: drawn })
  await trip.receive()
  const late = await trip.at('c', count, undefined, { timeoutMs: 86_400_000 })
  return { drawn, values, late: typeof late, here: trip.here }
}
