// What a step is handed. Its members are made on first use, since they cost more than a quick step.
import type { Host } from '../../sdk/journey.ts'
import { type HostCall, suppliedAbilities } from '../../sdk/supplied-abilities.ts'
import { misuse } from '../arguments.ts'
import { serviceProxy } from '../service-calls.ts'
import { hostPrototype } from './misuse.ts'

const members = Symbol('members')
let prototype: object | undefined

export function hostOf(
  { name, stepId, attempt }: Pick<Host, 'name' | 'stepId' | 'attempt'>,
  call: HostCall,
): Host {
  let made: object | undefined
  const make = (): object => {
    made ??= membersFor(call)
    return made
  }
  prototype ??= prototypeWith(Object.keys(make()))
  return { __proto__: prototype, name, stepId, attempt, [members]: make } as unknown as Host
}

function membersFor(call: HostCall): object {
  const use = (service: unknown): unknown => {
    if (typeof service !== 'string') throw misuse('host.use', 'the name of a service', service)
    return serviceProxy((method, args) => call(service, method, args))
  }
  return Object.assign({ use }, ...suppliedAbilities.map(supply => supply(call)))
}

function prototypeWith(names: string[]): object {
  const lazy = Object.create(hostPrototype)
  for (const name of names) {
    Object.defineProperty(lazy, name, {
      get(this: { [members](): object }): unknown {
        return Reflect.get(this[members](), name)
      },
    })
  }
  return lazy
}
