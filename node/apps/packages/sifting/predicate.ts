import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { predicateBody } from '../../../../agents/apps/packages/formats/search.ts'
import type { Slice } from '../../../../agents/apps/packages/sdk/search.ts'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { openSandbox } from '../../../platform/sandbox/quickjs-sandbox.ts'
import type { Sandbox } from '../../../platform/sandbox/sandbox.ts'
import type { Component } from '../warehouse/component.ts'
import { siftingLimits } from './limits.ts'
import type { Walk } from './slice.ts'

const advice = 'Look for an endless loop in it.'

/** Runs predicates, each slice in a new sandbox, on threads that no agent's turn waits for. */
export class Predicates {
  private readonly sandbox: Sandbox

  constructor(log: Log) {
    const { predicateMs, predicateThreads, threadIdleMs } = siftingLimits
    const limits = {
      computeMs: predicateMs,
      threads: predicateThreads,
      warmInstances: 1,
      lastThreadIdleMs: threadIdleMs,
    }
    this.sandbox = openSandbox({ log, limits })
  }

  async run(predicate: string, walk: Walk<PackageVersion>, signal: AbortSignal): Promise<Slice> {
    let current: Component | undefined
    const next = (args: Encoded): string | undefined => {
      const [verdict] = decode(args) as unknown[]
      if (current) {
        const { name, version } = current
        if (typeof verdict === 'string') walk.undecided(current, `The predicate threw ${verdict}`)
        else walk.decided(verdict ? { name, version } : undefined)
      }
      for (current = walk.next(); current && !signal.aborted; current = walk.next()) {
        try {
          return JSON.stringify(walk.searchable.manifestOf(current))
        } catch (error) {
          walk.undecided(current, messageOf(error))
        }
      }
      return undefined
    }
    const outcome = await this.sandbox.run({
      codeKey: randomUUID(),
      loadCode: () => ({ source: readFileSync(distFile('sandbox/predicate.js'), 'utf8') }),
      input: {
        ...{ exportName: 'Predicate', name: 'Predicate@here', processId: '0', epoch: 0 },
        ...{ here: 'here', peers: [], counts: { ids: 0, children: 0, turns: 0 }, now: Date.now() },
        event: { kind: 'start', args: encode(predicateBody(predicate)) },
      },
      callService: async (_service, _method, args) => encode(next(args)),
    })
    if (!outcome.ok) {
      const { name, message } = outcome.error
      if (!current)
        throw new AreError('invalid', `The predicate cannot be run. ${name}: ${message}`)
      const fault = name === 'LimitError' ? 'ran out of time or memory' : 'never gave an answer'
      walk.tooSlow(current, `The predicate ${fault}. ${advice}`)
    }
    return walk.end(
      `The predicate did not finish for several packages, and was given up. ${advice}`,
    )
  }

  close(): Promise<void> {
    return this.sandbox.close()
  }
}
