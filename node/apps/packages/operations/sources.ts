import { z } from 'zod'
import { absolutePath, nothing } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { operation } from '../parts.ts'
import type { SourceTree } from '../source/tree.ts'

type Row = Pick<SourceTree, 'name' | 'files' | 'leftOut'> & {
  path: string
  watched: boolean
  copiedAt: string
}

function rowOf({ name, tree, files, leftOut, isWatched, addedAt }: SourceTree): Row {
  return {
    name,
    path: tree,
    files,
    leftOut,
    watched: isWatched,
    copiedAt: new Date(addedAt).toISOString(),
  }
}

export const addSource = operation({
  summary: 'Make a working tree searchable by the team',
  input: z.object({ path: absolutePath, watch: z.boolean().default(false) }),
  async run({ path, watch }, { trees, signal }) {
    const { tree, isChanged } = await trees.add(path, watch, signal)
    return { added: Number(isChanged), unchanged: Number(!isChanged), ...rowOf(tree) }
  },
})

export const sources = operation({
  summary: "List this peer's source trees",
  input: nothing,
  run: (_, { trees }) => trees.list().map(rowOf),
})

export const removeSource = operation({
  summary: 'Remove a source tree from this peer',
  input: z.object({ path: absolutePath }),
  async run({ path }, { trees }) {
    const held = await trees.at(path)
    if (!held)
      throw new AreError('not-found', `${path} is no source tree here. \`are sources\` lists them.`)
    await trees.remove(held.tree)
    return { name: held.name, path: held.tree }
  },
})
