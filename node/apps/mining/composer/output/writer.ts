import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { componentsOf } from '../../../../../agents/apps/mining/formats/program.ts'
import { AreError } from '../../../../errors.ts'
import type { AppHost } from '../../../app-host.ts'
import type { Linked } from '../../../packages/trial/messages.ts'
import type { Sandboxes } from '../../../packages/trial/sandboxes.ts'
import { type Component, idOf } from '../../../packages/warehouse/component.ts'
import { unpackVerified } from '../../../packages/warehouse/unpack.ts'
import type { Warehouse } from '../../../packages/warehouse/warehouse.ts'
import { validate } from '../code/validation.ts'
import { checkSchema } from '../request.ts'
import { layoutOf } from './layout.ts'
import { licencesPage } from './licences.ts'
import { checkFolder, fillFolder } from './new-folder.ts'
import type { Installed, PackageOrder, PackageWriter, WrittenPackage } from './order.ts'
import { ownFilesOf, packageNameOf } from './own-files.ts'

/** Writes mined programs as packages, for this peer's user. */
export function packageWriter(
  host: AppHost,
  warehouse: Warehouse,
  sandboxes: Sandboxes,
): PackageWriter {
  function heldAs(linked: Linked): Component {
    const held = warehouse.tarballs(linked).find(({ filesHash }) => filesHash === linked.filesHash)
    if (held) return held
    throw new AreError('conflict', `${idOf(linked)} has just left the warehouse. Try again.`)
  }

  async function write(given: PackageOrder, signal: AbortSignal): Promise<WrittenPackage> {
    const order = checked(given)
    await checkFolder(order.out)
    const validated = await validate(
      order,
      sandboxes.accessFor({ owner: host.members.self.owner, level: 'owner' }, signal),
    )
    if (typeof validated === 'string') {
      const message = `The program was not written, since it fails at ${host.members.self.name}. ${validated}`
      throw new AreError('invalid', message)
    }
    const { plan, source } = validated
    const installed = new Map<string, Installed & { folder: string }>()
    await fillFolder(order.out, async draft => {
      for (const [path, linked] of layoutOf(plan)) {
        signal.throwIfAborted()
        const held = heldAs(linked)
        const { name, version, license } = held
        const folder = join(draft, path)
        await unpackVerified(warehouse.tarballPath(held), held, folder)
        installed.set(idOf(held), { name, version, license, folder })
      }
      const licences = await licencesPage([...installed.values()])
      const files = { ...ownFilesOf(order, validated), 'LICENSES.md': licences }
      for (const [name, text] of Object.entries(files)) await writeFile(join(draft, name), text)
      signal.throwIfAborted()
    })
    const targets = plan.flatMap(({ dependencies }) => dependencies.map(([, target]) => target))
    return {
      name: packageNameOf(order),
      steps: componentsOf(order.program),
      source,
      dependencies: [...installed.values()].map(({ folder: _, ...dependency }) => dependency),
      warnings: targets.filter(target => typeof target === 'string'),
    }
  }

  return { write, checkFolder: async out => void (await checkFolder(out)) }
}

function checked(order: PackageOrder): PackageOrder {
  const { data, error } = checkSchema.safeParse(order)
  if (data) return { ...data, out: order.out }
  throw new AreError('invalid', `The program cannot be written. ${z.prettifyError(error)}`)
}
