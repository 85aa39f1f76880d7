// Recognises a test runner or a compiler in this process, and records its results. Each run writes
// `start`, its tests, and `end`; so one that crashes or leaves early is seen.
'use strict';
const Module = require('module');
const path = require('path');
const shared = require('./checks-shared.cjs');

const { append, observe, packageOf, record, recordTest, relative, script } = shared;
const { env, pid } = process;
const program = packageOf(script).name;
let claimed = null;

// From here on, whatever this process starts is part of a test, and sees the usual PATH.
function claim(runner) {
  claimed = claimed || runner;
  env.UPWRIGHT_RUNNER = claimed;
  if (env.PATH) env.PATH = env.PATH.replace(`${env.UPWRIGHT_SHIM}:`, '');
  return claimed === runner;
}

function copyOutput(name, accept) {
  let copying;
  observe(process.stdout, 'write', (chunk) => {
    const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
    if (copying === undefined && text.trim() !== '') copying = accept(text);
    if (copying) append(name, text);
  });
}

function watchMochaRunner(Runner) {
  let owner = null;
  let reported = 0;
  observe(Runner.prototype, 'emit', function (event, test, error) {
    if (event === 'start' && !owner && claim('mocha')) {
      owner = this;
      reported = 0;
      record({ type: 'start', runner: 'mocha' });
    }
    if (this !== owner) return;
    const status = { pass: 'passed', fail: 'failed', pending: 'skipped' }[event];
    if (status) {
      const file = test.file || (test.parent && test.parent.file);
      const around = status === 'failed' && test.type !== 'test';
      reported += around ? 0 : 1;
      recordTest(file, test.fullTitle(), status, error, around);
    } else if (event === 'end') {
      owner = null;
      record({ type: 'end', partial: reported < this.total });
    }
  });
}

// Mocha's launcher may start a second process, so the one that loads the tests claims them.
function watchMocha(exported) {
  const Mocha = exported.Mocha || exported;
  watchMochaRunner(Mocha.Runner);
  for (const method of ['loadFiles', 'loadFilesAsync', 'run']) {
    observe(Mocha.prototype, method, () => claim('mocha'));
  }
}

// Adds a reporter to whichever ones the project has set up.
function watchJestConfig(exported) {
  const addReporter = (configs) => {
    if (configs.configs.some(({ automock }) => automock)) env.UPWRIGHT_AUTOMOCK = 'true';
    const own = configs.globalConfig.reporters || [['default', {}]];
    const reporters = [...own, [path.join(__dirname, 'reports-jest.cjs'), {}]];
    return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
  };
  const readConfigs = (...args) => {
    const configs = exported.readConfigs(...args);
    if (!claim('jest')) return configs;
    return configs.then ? configs.then(addReporter) : addReporter(configs);
  };
  return Object.create(exported, { readConfigs: { value: readConfigs, enumerable: true } });
}

function watchModules() {
  const watchers = [
    ['mocha', /\/lib\/mocha\.c?js$/, watchMocha],
    ['jest-config', /\/build\/index\.js$/, watchJestConfig],
  ];
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const result = load.call(this, file);
    for (const [name, pattern, watch] of watchers) {
      if (!pattern.test(file) || packageOf(file).name !== name) continue;
      try {
        this.exports = watch(this.exports) || this.exports;
      } catch {
        // A version that is built otherwise runs as usual, and none of its tests counts.
      }
    }
    return result;
  };
}

function watchVitest() {
  claim('vitest');
  const { argv } = process;
  const added = [`--reporter=${path.join(__dirname, 'reports-vitest.mjs')}`];
  if (!argv.some((argument) => argument.startsWith('--reporter'))) added.push('--reporter=default');
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...added);
}

// AVA takes no reporter, so this reads what its workers tell it.
function watchAva() {
  claim('ava');
  const threads = require('worker_threads');
  const { ChildProcess } = require('child_process');
  const files = new WeakMap();
  const faults = /^(hook-failed|uncaught-exception|unhandled-rejection|internal-error)$/;
  let waiting = 0;
  function read(event, message) {
    const { type, title, err, skip, todo, knownFailing } = (event === 'message' && message.ava) || {};
    const file = files.get(this);
    if (type === 'selected-test') {
      if (skip || todo) recordTest(file, title, 'skipped');
      else waiting++;
    } else if (type === 'test-passed' || type === 'test-failed') {
      const passed = knownFailing ? 'skipped' : 'passed';
      const [detail] = (err && (err.formattedDetails || err.values)) || [];
      const cause = detail ? `${detail.label} ${detail.formatted.trim()}` : '';
      waiting--;
      recordTest(file, title, type === 'test-failed' ? 'failed' : passed, { ...err, cause });
    } else if (faults.test(type)) {
      recordTest(file, title || type, 'failed', err, true);
    }
  }
  observe(ChildProcess.prototype, 'emit', read);
  observe(threads.Worker.prototype, 'emit', read);
  observe(ChildProcess.prototype, 'spawn', function () {
    process.nextTick(observe, this, 'send', ({ ava }) => {
      if (ava.type === 'options') files.set(this, ava.options.file);
    });
  });
  threads.Worker = class Worker extends threads.Worker {
    constructor(file, options) {
      super(file, options);
      const data = options && options.workerData;
      if (data && data.options) files.set(this, data.options.file);
    }
  };
  Module.syncBuiltinESMExports();
  record({ type: 'start', runner: 'ava' });
  process.on('exit', () => record({ type: 'end', partial: waiting > 0 }));
}

// For a process that a runner started for one file, and that may fail outside any test.
function watchTestFile(isExplained) {
  let crash;
  process.on('uncaughtExceptionMonitor', (error) => (crash = crash || error));
  process.on('exit', (code) => {
    if (code !== 0 && !isExplained()) recordTest(script, '', 'failed', crash, true);
  });
}

// node:test, in the process that holds the tests: there its events are alike in every version,
// whatever the reporters, and whether or not `node --test` started it.
function watchNodeTest() {
  const isChild = Boolean(env.NODE_TEST_CONTEXT);
  const names = [];
  let owner = null;
  let failed = false;
  function read({ type, data }) {
    if (type === 'test:start') {
      names.splice(data.nesting, Infinity, data.name);
    } else if (type === 'test:plan' && data.nesting === 0) {
      record({ type: 'end' });
    } else if (type === 'test:pass' || type === 'test:fail') {
      const { error, type: kind } = data.details || {};
      const skipped = data.skip !== undefined || data.todo !== undefined;
      const status = skipped ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
      const bySubtests = error && error.failureType === 'subtestsFailed';
      failed = failed || status === 'failed';
      if (kind === 'suite' && (status === 'passed' || bySubtests)) return;
      const name = [...names.slice(0, data.nesting), data.name].join(' > ');
      const file = isChild ? script : data.file || script;
      recordTest(file, name, status, error && (error.cause || error), kind === 'suite' && !skipped);
    }
  }
  observe(require('stream').Readable.prototype, 'push', function (event) {
    if (!owner && this.constructor.name === 'TestsStream' && claim('node:test')) {
      owner = this;
      record({ type: 'start', runner: 'node:test' });
    }
    if (this === owner && event) read(event);
  });
  if (isChild && claim('node:test')) watchTestFile(() => failed);
}

// A test file of tap or tape, alone or under its runner, prints TAP.
function watchTap() {
  const name = `${pid}-${process.hrtime().join('-')}.tap`;
  let started = false;
  if (env.TAP_CHILD_ID && claim('tap')) watchTestFile(() => started);
  copyOutput(name, (text) => {
    if (!/^\s*TAP version \d/.test(text) || !claim('tap')) return false;
    append(name, `${relative(program ? '' : script)}\n`);
    return (started = true);
  });
}

const startsTestFiles =
  program === 'tap' ||
  program === '@tapjs/run' ||
  (process.execArgv.includes('--test') && !/isolation[= ]none/.test(process.execArgv.join(' ')));

if (program === 'vitest') {
  watchVitest();
} else if (program === 'ava') {
  watchAva();
} else if (/^(typescript|vue-tsc|@typescript\/native-preview)$/.test(program) && /ts(c|go)(\.js)?$/.test(script)) {
  require('./reports-tsc.cjs');
} else if (!startsTestFiles) {
  watchModules();
  watchNodeTest();
  watchTap();
}
