import { RootAgent } from 'are-agents/agent'

export default class Echo extends RootAgent {
  start(args) {
    this.finish(args)
  }
}
