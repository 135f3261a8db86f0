import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  demo: ['JSON: as `search`'],
  add: [
    'With --lockfile it exits 1 if anything is missing.',
    'JSON: {added, unchanged, skipped: [{path, reason}], searchOnly: [{name, version, reason}], warnings, watching?}. Exits 1 if everything was skipped',
    'JSON with --source DIR: {added, unchanged, name, path, files, leftOut: [{path, reason}], watched, copiedAt}',
    'JSON with --lockfile FILE: {added, unchanged, skipped, missing: [{name, version, optional, neededBy, reason}]}',
    'JSON with --lockfile FILE --check: {held, skipped, missing}',
  ],
  list: [
    'JSON: [{name, version, description, keywords, license, author, filesHash, sizeBytes, addedBy, keeping, standing, hidden}]',
  ],
  remove: [
    'JSON: {removed: [{name, version}], withdrawn, later, heldElsewhere: [{peer, version}]}',
  ],
  sources: [
    'JSON: [{name, path, files, leftOut, watched, copiedAt}]',
    'JSON with --remove: {name, path}',
  ],
  search: [
    'With --grep or --where it exits 4 if a peer or a package was left out. Finding nothing is no failure.',
    'JSON: {results, complete, visited, missed: [{peer, reason}], more, timedOut, unusedWords, tried, untried: [{name, version, peer, stage, reason}], absent: [{name, version, peer}], withheld: [{name, version, addedBy}]}. `more` says that more fit than the limit let through, and `absent` is what fits in the last summary of a missed peer.',
    'A result has {name, version, description, filesHash, peers, addedBy, score, otherVersions, conflicts?}, and:',
    '- for words: exports: [{export, method?, signature?, summary?, importLine, file, line}]',
    '- with --grep: lines: [{file, line, text}], lineCount',
    '- with --export or --example: export, importLine, call; with --example also method? and doubt, where lower is better',
    '- in a source tree: tree, file, line',
  ],
  get: ['JSON: {name, version, from, addedBy}'],
  info: [
    'JSON: {name, standing, version, readme, tags, versions: [{version, addedBy, peers, conflict, deprecated?}], hidden, withdrawn, notices, absent, reserved}',
  ],
  watches: ['JSON: [{path, packages, problems: [{path, reason}]}]'],
  unwatch: ['JSON: {path}'],
  claim: [
    'JSON: {names, standing, skipped, unlisted, later}. With no arguments, [{name, standing, by, versions}]',
  ],
  reserve: ['JSON: {name, peers, others, later}. With no arguments, [{name, peers, by, inForce}]'],
  unreserve: [
    "JSON: {name, others, later}: other peers' reservations of it, and the peers that are yet to be told",
  ],
  pin: [
    'JSON: {name, version, packages, missing: [{name, range, neededBy, optional, reason}], copies, refusals}',
    'JSON alone: [{name, version, by, packages, sizeBytes, copies}]',
  ],
  unpin: ['JSON: {unpinned, later}'],
  gc: [
    'JSON: {removed, lastCopies: [{name, version, sizeBytes}], freedBytes, cacheBytes, capBytes, dryRun}',
  ],
  export: ['JSON: {out, exported, unchanged, skipped: [{id, reason}], missing}'],
  'npm-config': ['JSON: {registry, token?, file, lines, warnings}'],
  'npm-token list': ['JSON: [{name, createdAt}]'],
  'npm-token create': ['JSON: {name, registry, token, file, lines, warnings}'],
  'npm-token revoke': ['JSON: {name}'],
}
