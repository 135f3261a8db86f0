import assert from 'node:assert/strict'
import fc from 'fast-check'
import { checkedTiming, nextTime } from '../../../../node/apps/fleet/cron.ts'
import { hour } from '../../../../node/limits.ts'

const now = Date.parse('2027-01-01T12:00Z')

function times(cron: string, tz: string, from: string, count: number) {
  let time = Date.parse(from)
  return Array.from({ length: count }, () => {
    time = nextTime({ cron, tz }, time)!
    return new Date(time).toISOString().slice(5, 16)
  })
}

describe('a cron expression', () => {
  // In 2027 Berlin skips 02:00 to 03:00 on March 28, and has that hour twice on October 31.
  it('runs at the change when the clocks skip its time', () => {
    assert.deepEqual(times('30 2 * * *', 'Europe/Berlin', '2027-03-26T12:00Z', 3), [
      '03-27T01:30',
      '03-28T01:00',
      '03-29T00:30',
    ])
    assert.deepEqual(times('0 0 * * *', 'America/Santiago', '2027-09-04T12:00Z', 2), [
      '09-05T04:00',
      '09-06T03:00',
    ])
  })

  it('runs once when its time comes twice, even if it is asked in between', () => {
    assert.deepEqual(times('30 2 * * *', 'Europe/Berlin', '2027-10-30T12:00Z', 2), [
      '10-31T00:30',
      '11-01T01:30',
    ])
    assert.deepEqual(times('30 2 * * *', 'Europe/Berlin', '2027-10-31T01:10Z', 1), ['11-01T01:30'])
  })

  it('keeps its pace through both changes if it is for every hour', () => {
    for (const [day, from] of [
      ['03-28', '2027-03-27T23:40Z'],
      ['10-31', '2027-10-30T23:40Z'],
    ]) {
      const expected = ['00:00', '00:30', '01:00', '01:30', '02:00'].map(time => `${day}T${time}`)
      assert.deepEqual(times('*/30 * * * *', 'Europe/Berlin', from, 5), expected)
    }
  })

  it('gives a daily time once on each day around a change, in any zone', () => {
    const changes = [
      ['Europe/Berlin', '2027-03-28T01:00Z'],
      ['Europe/Berlin', '2027-10-31T01:00Z'],
      ['America/New_York', '2027-03-14T07:00Z'],
      ['America/New_York', '2027-11-07T06:00Z'],
      ['America/Santiago', '2027-04-04T03:00Z'],
      ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
      ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
    ]
    const cases = [
      fc.constantFrom(...changes),
      fc.constantFrom(23, 0, 1, 2, 3),
      fc.nat(59),
    ] as const
    const property = fc.property(...cases, ([tz, change], hours, minutes) => {
      const timing = { cron: `${minutes} ${hours} * * *`, tz }
      let last = nextTime(timing, Date.parse(change) - 30 * hour)!
      for (let day = 0; day < 2; day++) {
        const next = nextTime(timing, last)!
        assert.ok(Math.abs(next - last - 24 * hour) <= hour)
        last = next
      }
    })
    fc.assert(property, { seed: 1, numRuns: 60 })
  })

  it('is read as people type and paste it', () => {
    const clean = { cron: '0 2 * * mon', tz: 'Europe/Berlin' }
    for (const cron of ['\ufeff0 2 * * mon\r\n', ' 0\t2  *\u00a0* mon '])
      assert.deepEqual(checkedTiming({ cron, tz: ' europe/berlin\r' }, now), clean)
    assert.equal(nextTime({ ...clean, cron: '00 02 * * MON' }, now), nextTime(clean, now))
    assert.equal(checkedTiming({ cron: '@daily', tz: 'Asia/Kolkata' }, now).tz, 'Asia/Kolkata')
  })

  it('is refused with the cause', () => {
    for (const [cron, cause, tz = 'UTC'] of [
      ['0 25 * * *', /hour: 25\. Give five fields/],
      ['0 2 * *', /five, six, or seven/],
      ['0 0 30 2 *', /no time that is yet to come/],
      ['2030-01-01T02:00:00', /has a colon/],
      ['1,'.repeat(200), /256 characters/],
      ['0 2 * * *', /No time zone is named "Berlin"/, 'Berlin'],
    ] as const) {
      assert.throws(() => checkedTiming({ cron, tz }, now), cause)
    }
  })
})
