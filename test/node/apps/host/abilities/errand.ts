import { RootAgent } from 'are-agents/agent'
import { hostAbilities } from '../../../../../agents/apps/host/sdk/abilities.ts'

/** Goes along a route, makes one call at its end, and finishes with the outcome. */
export default class Errand extends RootAgent<{ route: string[]; call: any[] }> {
  start(args: Errand['state']) {
    this.state = args
    return this.onward()
  }

  async onward() {
    const next = this.state.route.shift()
    if (next) return this.go(next, 'onward')
    const [service, method, ...args] = this.state.call
    const methods: any = this.use(service)
    try {
      if (method === 'system') this.finish({ result: await methods.system() })
      else if (method === 'eachLine') this.finish({ result: await this.lines(args) })
      else await methods[method]('report', ...args)
    } catch (error: any) {
      this.finish({ error: error.message, code: error.code })
    }
  }

  async lines([share, glob]: string[]) {
    const { files } = hostAbilities((name, method, args) => this.use(name as any)[method](...args))
    const lines = []
    for await (const line of files.eachLine(share!, glob!)) lines.push(line)
    return lines
  }

  report({ id: _, ...outcome }: any) {
    this.finish(outcome)
  }
}
