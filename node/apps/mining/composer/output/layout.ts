// Where each package of a plan goes in `node_modules`, so that Node finds what the sandbox found.
import { AreError } from '../../../../errors.ts'
import type { Linked, Plan } from '../../../packages/trial/messages.ts'
import { isPackageName, oneLine } from '../../../packages/warehouse/manifest.ts'
import { composerLimits } from '../limits.ts'

/** By folder, such as `node_modules/a/node_modules/b`. A folder comes before those within it. */
export function layoutOf(plan: Plan): Map<string, Linked> {
  const layout = new Map<string, Linked>()
  const dependents: [names: string[], dependent: Linked][] = [[[], plan[0]]]
  for (const [names, dependent] of dependents) {
    for (const [name, place] of dependent.dependencies) {
      if (typeof place === 'string') continue
      if (!isPackageName(name)) {
        const message = `${dependent.name} names a dependency "${oneLine(name)}", which npm does not allow.`
        throw new AreError('invalid', message)
      }
      const wanted = plan[place] as Linked
      const found = visibleFrom(names, name, layout)
      if (found === wanted) continue
      const path = found ? [...names, name] : [name]
      layout.set(folderOf(path), wanted)
      dependents.push([path, wanted])
    }
    if (layout.size > composerLimits.installed) {
      const message = `The program needs more than ${composerLimits.installed} folders in node_modules.`
      throw new AreError('invalid', message)
    }
  }
  return layout
}

function visibleFrom(
  names: string[],
  name: string,
  layout: Map<string, Linked>,
): Linked | undefined {
  for (let depth = names.length; depth >= 0; depth--) {
    const found = layout.get(folderOf([...names.slice(0, depth), name]))
    if (found) return found
  }
  return undefined
}

function folderOf(names: string[]): string {
  return names.map(name => `node_modules/${name}`).join('/')
}
