// What the parts of the hook share. Records go to one file, as lines of JSON.
'use strict';
// Taken now, because tests replace the members of `fs`.
const { openSync, writeSync, closeSync, readFileSync, realpathSync } = require('fs');
const path = require('path');
const { fileURLToPath } = require('url');
const wants = require('./wants.json');

const { stringify, parse } = JSON;
const ERROR_LENGTH = 600;

function append(name, text) {
  try {
    const fd = openSync(path.join(wants.reports, name), 'a');
    writeSync(fd, text);
    closeSync(fd);
  } catch {
    // A lost record reads as a run that did not finish, or a line that did not run.
  }
}

const record = (value) => append('events.jsonl', stringify(value) + '\n');
const toPath = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, ''));
const inTree = (file) => file.startsWith(wants.tree + '/');
const relative = (file) => (file ? path.relative(wants.tree, toPath(String(file))) : '');

function describe(error, depth = 0) {
  if (!error || depth > 3) return '';
  if (typeof error !== 'object') return String(error);
  const inner = describe(error.cause || (error.errors && error.errors[0]), depth + 1);
  const own = error.message || error.summary || error.code || error.name || '';
  return `${own}\n${inner}`.trim();
}

// `status` is passed, failed or skipped. `around` marks a failure of a file, a suite or a hook.
function recordTest(file, name, status, error, around = false) {
  const text = status === 'failed' ? describe(error).slice(0, ERROR_LENGTH) : undefined;
  record({ type: 'test', file: relative(file), name: String(name), status, error: text, around });
}

const manifests = new Map();
// The name and version of the installed package that holds `file`.
function packageOf(file) {
  const match = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(file);
  if (!match) return {};
  if (!manifests.has(match[0])) {
    try {
      const text = readFileSync(match[0] + '/package.json', 'utf8');
      const { name, version } = parse(text.replace(/^\ufeff/, ''));
      manifests.set(match[0], { name, version });
    } catch {
      manifests.set(match[0], {});
    }
  }
  return manifests.get(match[0]);
}

// "NAME@VERSION" for each wanted package that one of `files` belongs to.
function wantedPackages(files) {
  const found = files
    .filter((file) => inTree(file) && !file.endsWith('/package.json'))
    .map(packageOf)
    .filter(({ name }) => wants.packages.includes(name));
  return [...new Set(found.map(({ name, version }) => `${name}@${version}`))];
}

// Calls `watch` with the arguments of each call of a method, which then goes on unchanged.
function observe(object, method, watch) {
  const original = object[method];
  if (typeof original !== 'function') return;
  object[method] = function (...args) {
    try {
      watch.apply(this, args);
    } catch {
      // Never the check's problem.
    }
    return original.apply(this, args);
  };
}

// Old versions of nyc, and so of tap, put a wrapper and its options before the script.
function mainScript() {
  const words = process.argv.slice(1);
  const isScript = (word, at) =>
    !/^-|\/\.node-spawn-wrap-/.test(word) && !/^(-r|--require)$/.test(words[at - 1]);
  const named = words.find(isScript) || '';
  try {
    return named && realpathSync(named);
  } catch {
    return named;
  }
}

module.exports = {
  append, inTree, observe, packageOf, record, recordTest, relative, toPath, wantedPackages, wants,
  script: mainScript(),
};
