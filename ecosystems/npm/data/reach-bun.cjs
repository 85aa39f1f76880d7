// Preloaded into `bun test`. It tells which of the wanted packages were loaded, and nothing of lines.
'use strict';
const { afterAll, mock } = require('bun:test');
const { observe, record, wantedPackages } = require('./checks-shared.cjs');

// A stand-in is kept under the real file's name.
const mocked = [];
observe(mock, 'module', (id) => mocked.push(`${id}/`));
const isReal = (key) => !mocked.some((id) => id.startsWith(key.replace(/@[^@]*$/, '/')));

afterAll(() => {
  record({ type: 'loaded', packages: wantedPackages(Object.keys(require.cache)).filter(isReal) });
});
