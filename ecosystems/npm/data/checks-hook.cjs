// Preloaded into every Node.js process and thread of a check. It prints nothing and adds no global.
'use strict';
const { script, wants, inTree } = require('./checks-shared.cjs');

const MANAGER = /\/(np[mx]-cli\.js|bin\/pnpm\.[cm]js|(bin|[\d.]+)\/yarn\.js|\.yarn\/releases\/[^/]+)$/;

function watch() {
  // Below a test runner, another runner is a test's own business.
  if (!process.env.UPWRIGHT_RUNNER && require('worker_threads').isMainThread) {
    require('./reports-runners.cjs');
  }
  if (wants.packages.length > 0 || Object.keys(wants.files).length > 0) require('./reach.cjs');
}

try {
  if (script.includes('/node_modules/') && inTree(script)) watch();
  else if (!MANAGER.test(script)) watch();
  // Yarn puts a `node` of its own first on PATH, and a script that sets NODE_OPTIONS needs ours.
  else if (/yarn[^/]*$/.test(script)) process.execPath = `${process.env.UPWRIGHT_SHIM}/node`;
} catch {
  // Some processes have no inspector, such as that of `node --test`. They prove nothing.
}
