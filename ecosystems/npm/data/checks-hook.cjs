// Preloaded into every Node.js process and thread of a check. It prints nothing and adds no global.
'use strict';
const { script, wants, inTree } = require('./checks-shared.cjs');

function watch() {
  // Below a test runner, another runner is a test's own business.
  if (!process.env.UPWRIGHT_RUNNER && require('worker_threads').isMainThread) {
    require('./reports-runners.cjs');
  }
  if (wants.packages.length > 0 || Object.keys(wants.files).length > 0) require('./reach.cjs');
}

try {
  if (inTree(script) || !/\/(npm|npx)-cli\.js$/.test(script)) watch();
} catch {
  // Some processes have no inspector, such as that of `node --test`. They prove nothing.
}
