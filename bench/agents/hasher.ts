import { type JobReport, RootAgent } from 'are-agents/agent'

export default class Hasher extends RootAgent {
  async start(path: string): Promise<void> {
    await this.use('files').hash('hashed', 'data', path)
  }

  hashed(report: JobReport<string>): void {
    this.finish(report)
  }
}
