// Takes stock at every peer, and seals each finding so that no later host can read it:
// are run sealed-survey.ts --wait
import { RootAgent } from 'are-agents/agent'

type State = { todo: string[]; findings: Record<string, string> }

export default class SealedSurvey extends RootAgent<State> {
  start(): void {
    this.state = { todo: this.peers().map(peer => peer.name), findings: {} }
    this.onward()
  }

  async survey(): Promise<void> {
    const packages = await this.use('warehouse').list()
    const copyleft = packages.filter(({ license }) => license.includes('GPL'))
    this.state.findings[this.here.name] = this.seal({
      packages: packages.length,
      copyleft: copyleft.map(({ name, version }) => `${name}@${version}`),
    })
    this.onward()
  }

  onMoveFailed(): void {
    this.onward()
  }

  onward(): void {
    const next = this.state.todo.shift()
    if (next) this.go(next, 'survey')
    else this.finish(this.state.findings)
  }
}
