const { availableParallelism } = require('node:os')

// The npm scripts name the files, so that `npx mocha FILE` runs that file alone.
module.exports = {
  'node-option': ['import=tsx'],
  require: ['node/platform/polyfill.ts'],
  parallel: true,
  // Files with real peers wait about half of the time, and many start several of them.
  jobs: Math.min(4, availableParallelism() + 1),
  timeout: 120_000,
  slow: 5000,
}
