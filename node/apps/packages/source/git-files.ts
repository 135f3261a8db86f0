// Git itself lists a tree, since only it knows all its rules: nested, local and global ones.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { sourceLimits } from './limits.ts'

const listing = [
  'ls-files',
  '-z',
  '--cached',
  '--others',
  '--exclude-standard',
  '--exclude=node_modules',
]

/**
 * The paths that git does not ignore: sorted, relative, with forward slashes. A folder outside any
 * repository is listed as the work tree of an empty one, which is made at `spare`.
 */
export async function unignoredFiles(
  folder: string,
  spare: string,
  signal: AbortSignal,
): Promise<string[]> {
  try {
    return [...new Set(await listed(folder, spare, signal))].sort()
  } catch (error) {
    signal.throwIfAborted()
    if (hasCode(error, 'ENOENT'))
      throw new AreError(
        'invalid',
        'The peer needs git, to know which files it ignores. Install git.',
      )
    const cause = oneLine(Object(error).stderr || messageOf(error), 300)
    throw new AreError('invalid', `git cannot list ${folder}: ${cause}`)
  }
}

async function listed(folder: string, spare: string, signal: AbortSignal): Promise<string[]> {
  const output = await git(folder, listing, signal).catch(async error => {
    if (!/not a git repository \(or any/.test(error.stderr)) throw error
    if (!existsSync(join(spare, 'HEAD')))
      await git(folder, ['init', '--bare', '--template=', spare], signal)
    return git(folder, [`--git-dir=${spare}`, '--work-tree=.', ...listing], signal)
  })
  const files: string[] = []
  for (const path of output.split('\0').filter(it => it && !/(^|\/)node_modules\//.test(it))) {
    // A submodule is listed as one path, and so is a repository that is only nested, with a slash.
    const isRepository = !/\.[cm]?[jt]sx?$/.test(path) && existsSync(join(folder, path, '.git'))
    if (!isRepository) files.push(path)
    else {
      for (const file of await listed(join(folder, path), spare, signal))
        files.push(`${path.replace(/\/$/, '')}/${file}`)
    }
  }
  return files
}

async function git(cwd: string, args: string[], signal: AbortSignal): Promise<string> {
  // A peer that was started from a hook would otherwise list that hook's repository.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)$/.test(name),
  )
  // A repository's settings can name a program as its monitor.
  const { stdout } = await promisify(execFile)('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), LC_ALL: 'C' },
    maxBuffer: sourceLimits.listingBytes,
    timeout: sourceLimits.gitMs,
    signal,
  })
  return stdout
}
