import { type Appointment, dutyLimits } from '../formats/duties.ts'
import { newWatch, WatchingAgent } from './watching.ts'

interface State {
  /** The actors that someone in reach is waiting for, each with the timer that gives it up. */
  awaited: Map<string, number>
}

/** Keeps definitions, roles and instances, and sees that each role of its own instances has an actor. */
export class WorkflowAgent extends WatchingAgent<State> {
  start(): Promise<void> {
    this.state = { vigil: newWatch(), awaited: new Map() }
    return this.review()
  }

  async seeToDuties(): Promise<void> {
    const workflow = this.use('workflow')
    const appointments = await workflow.appointments()
    const vacant = appointments.filter(appointment => appointment.actor === undefined)
    for (const appointment of vacant.slice(0, dutyLimits.actorsPerTurn))
      await this.appoint(appointment)

    const { awaited } = this.state
    const calledFor = new Set(appointments.flatMap(it => (it.isCalledFor && it.actor) || []))
    for (const [actor, timer] of awaited) {
      if (calledFor.has(actor)) continue
      this.cancel(timer)
      awaited.delete(actor)
    }
    for (const actor of calledFor)
      if (!awaited.has(actor))
        awaited.set(actor, this.after(dutyLimits.patienceMs, 'giveUp', actor))
    await workflow.tidy()
  }

  /** It may be on a laptop that is shut. Should it wake, it finds itself replaced, and ends. */
  async giveUp(actor: string): Promise<void> {
    this.state.awaited.delete(actor)
    const appointment = (await this.use('workflow').appointments()).find(it => it.actor === actor)
    if (appointment?.isCalledFor) await this.appoint(appointment)
    // It has ended, which is no change to the instance and so has woken no one.
    else if (!appointment) await this.seeToDuties()
  }

  async appoint({ instance, role }: Appointment): Promise<void> {
    const actor = this.spawn('ActorAgent', { instance, role })
    await this.use('workflow').appoint(instance, role, actor)
  }
}
