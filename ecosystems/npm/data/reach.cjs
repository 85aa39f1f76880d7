// Asks V8 which of the wanted packages this thread loaded and which probes it ran. Only the answers
// are written, a few bytes for each process, and never the coverage itself.
'use strict';
const { existsSync, readFileSync, readdirSync } = require('fs');
const inspector = require('inspector');
const path = require('path');
const threads = require('worker_threads');
const { findProbes } = require('./reach-maps.cjs');
const { inTree, observe, record, toPath, wantedPackages, wants } = require('./checks-shared.cjs');

const AUTOMOCK =
  /\.(?:mock|doMock|\w+MockFromModule|importMock)\(\s*(?:import\()?['"`]([^'"`]+)['"`]\s*\)/g;
const MOCK_URL = /\?.*(mock|quibble|esmk)/; // a loader's stand-in, under the real file's name
const mayMock = () => /^(jest|vitest)$/.test(process.env.UPWRIGHT_RUNNER);
const wantsLines = Object.keys(wants.files).length > 0;
const nodeFolder = process.env.NODE_V8_COVERAGE && path.resolve(process.env.NODE_V8_COVERAGE);
const session = new inspector.Session();
const { post } = inspector.Session.prototype;
const told = new Set();
let borrowed = false; // another session is collecting
let callCount = false;

// A session in the same thread answers at once.
function ask(method, parameters) {
  let answer;
  post.call(session, method, parameters, (_, result) => (answer = result));
  return answer || {};
}

// The innermost range decides. A function that V8 did not count block by block proves nothing.
function hasRun(functions, offset) {
  let inner = null;
  const holds = (range) => range.startOffset <= offset && offset < range.endOffset;
  const length = (range) => range.endOffset - range.startOffset;
  for (const entry of functions) {
    const [whole] = entry.ranges;
    if (holds(whole) && (!inner || length(whole) <= length(inner.ranges[0]))) inner = entry;
  }
  if (!inner || !inner.isBlockCoverage) return false;
  // In a later reading V8 leaves out an idle function inside one that was entered earlier.
  return inner.ranges[0].count > 0 && inner.ranges.filter(holds).pop().count > 0;
}

function tellOnce(value) {
  const key = JSON.stringify(value);
  if (!told.has(key)) record(value);
  told.add(key);
}

function tellLines(scripts) {
  const own = scripts.filter(({ file }) => !file.includes('/node_modules/'));
  if (own.length === 0) return;
  ask('Debugger.enable');
  for (const { file, scriptId, functions } of own) {
    const { scriptSource = '' } = ask('Debugger.getScriptSource', { scriptId });
    for (const { probes, via } of findProbes(file, scriptSource)) {
      const ran = probes.filter(({ offsets }) => offsets.every((at) => hasRun(functions, at)));
      if (ran.length > 0) tellOnce({ type: 'ran', probes: ran.map(({ id }) => id), via });
    }
  }
  ask('Debugger.disable');
}

// To make a mock with no factory, Jest and Vitest load the real package, which then does nothing.
function isMocked(name, files) {
  const sources = files.filter((file) => !file.includes('/node_modules/') && existsSync(file));
  const mocks = (file) => [...readFileSync(file, 'utf8').matchAll(AUTOMOCK)].map(([, id]) => id);
  const isOfPackage = (id) => `${id}/`.startsWith(`${name}/`);
  return Boolean(process.env.UPWRIGHT_AUTOMOCK) || sources.flatMap(mocks).some(isOfPackage);
}

function tell(coverage = []) {
  const scripts = coverage
    .map((entry) => ({ ...entry, file: toPath(entry.url) }))
    .filter(({ file }) => inTree(file));
  // V8 sees neither data nor add-ons. Any other entry of the cache may be a planted mock.
  const unseen = Object.keys(require.cache).filter((file) => /\.(json|node)$/.test(file));
  const real = scripts.filter(({ url }) => !MOCK_URL.test(url));
  const files = [...real.map(({ file }) => file), ...unseen];
  const isReal = (key) => !mayMock() || !isMocked(key.replace(/@[^@]*$/, ''), files);
  const packages = wantedPackages(files).filter(isReal);
  if (packages.length > 0) tellOnce({ type: 'loaded', packages });
  if (wantsLines) tellLines(scripts);
}

// Reading V8's counters resets them. So where the project collects coverage too, its reading is
// shared: Node.js writes it to a file, where the project's tool adds it to the later ones.
function take() {
  if (!nodeFolder) return borrowed ? [] : ask('Profiler.takePreciseCoverage').result;
  require('v8').takeCoverage();
  const own = new RegExp(`^coverage-${process.pid}-\\d+-${threads.threadId}\\.json$`);
  const newest = readdirSync(nodeFolder).filter((name) => own.test(name)).sort().pop();
  return JSON.parse(readFileSync(path.join(nodeFolder, newest), 'utf8')).result;
}

function flush() {
  try {
    tell(take());
  } catch {
    // What was not measured is not proved.
  }
}

// Counting calls keeps V8 from optimising. Without it, a script is reported only once, even where
// one test file mocks it and the next does not.
function start() {
  callCount = wantsLines || mayMock();
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount, detailed: wantsLines });
}

inspector.Session.prototype.post = function (method, ...rest) {
  const callback = rest[rest.length - 1];
  if (method === 'Profiler.startPreciseCoverage') {
    if (!borrowed) flush();
    borrowed = true;
  } else if (method === 'Profiler.takePreciseCoverage' && typeof callback === 'function') {
    const listener = { callback };
    observe(listener, 'callback', (_, answer) => tell(answer.result));
    rest[rest.length - 1] = listener.callback;
  }
  return post.call(this, method, ...rest);
};

// The workers of Vitest and AVA are killed once they have sent their results.
function flushIfLast(message) {
  const { type } = message.ava || message;
  const endsTask = message.taskId !== undefined && 'usedMemory' in message;
  if (endsTask || type === 'testfileFinished' || type === 'worker-finished') flush();
}

session.connect();
if (!nodeFolder) start();
if (/^(vitest|ava)$/.test(process.env.UPWRIGHT_RUNNER)) {
  observe(process, 'send', flushIfLast);
  observe(threads.MessagePort.prototype, 'postMessage', flushIfLast);
}
// Jest runs each test file in a new context, and one file's mocks are not another's.
// Its own process is recognised only after the start.
observe(require('vm'), 'createContext', () => {
  if (process.env.UPWRIGHT_RUNNER !== 'jest') return;
  flush();
  if (!nodeFolder && !borrowed && !callCount) start();
});
process.on('exit', flush);
