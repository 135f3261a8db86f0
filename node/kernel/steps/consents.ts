import type { StepOutcome } from '../../../agents/formats/journey.ts'
import { stepLimits } from '../../limits.ts'
import { Table } from '../../platform/store/table.ts'
import { Retention, type RetentionParts } from '../base/retention.ts'

/** The steps that may have changed this machine, with the outcomes of those that have ended. */
export class Consents {
  private readonly records: Table<{ outcome?: StepOutcome }>
  private readonly all: Retention
  private readonly large: Retention

  constructor(parts: RetentionParts) {
    this.records = new Table(parts.store, 'step-consent')
    this.all = new Retention(parts, 'step-consent', stepLimits.consents, id =>
      this.records.delete(id),
    )
    this.large = new Retention(parts, 'step-result', stepLimits.largeResults, id => {
      if (this.records.has(id)) this.records.put(id, {})
    })
  }

  get(id: string): { outcome?: StepOutcome } | undefined {
    return this.records.get(id)
  }

  put(id: string, outcome?: StepOutcome): void {
    this.records.put(id, { outcome })
    this.all.keep(id)
    if (outcome?.ok && outcome.value.length > stepLimits.largeResultBytes) this.large.keep(id)
  }
}
