const { availableParallelism } = require('node:os')

// The npm scripts name the files, so that `npx mocha FILE` runs that file alone.
module.exports = {
  'node-option': ['import=tsx'],
  require: ['node/platform/polyfill.ts'],
  parallel: true,
  // Many files start several peers of their own.
  jobs: Math.min(4, availableParallelism()),
  timeout: 120_000,
  slow: 5000,
}
