// Stands in for the TypeScript compiler: runs it with `--listFiles`, and records its errors or else
// what it checked. That works alike for the compiler in JavaScript and for the native one.
'use strict';
const { spawnSync } = require('child_process');
const { readFileSync, readdirSync } = require('fs');
const path = require('path');
const { record, relative, script, wantedPackages, wants } = require('./checks-shared.cjs');

const ERROR = /^(?:(.+?)\((\d+),\d+\): )?error (TS\d+: .*)/;
const words = process.argv.slice(2);

function turnsChecksOff(folder) {
  const isOff = (name) => /"noCheck"\s*:\s*true/.test(readFileSync(path.join(folder, name), 'utf8'));
  return readdirSync(folder).some((name) => /^tsconfig.*\.json$/.test(name) && isOff(name));
}

function recordChecked(listed) {
  if (words.some((word) => /^--noCheck$/i.test(word)) || ['.', wants.tree].some(turnsChecksOff)) return;
  const typed = listed.filter((file) => /\.[cm]?tsx?$/.test(file));
  record({
    type: 'compiled',
    files: typed.map(relative).filter((file) => file in wants.files),
    packages: wantedPackages([script, ...typed]),
    typed: wants.packages.length === 0 || wantedPackages(typed).length > 0,
  });
}

function compile() {
  const command = [...process.execArgv, script, ...words, '--listFiles', '--pretty', 'false'];
  const { stdout, status } = spawnSync(process.execPath, command, {
    env: { ...process.env, UPWRIGHT_RUNNER: 'tsc' },
    stdio: ['inherit', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const lines = (stdout || '').split('\n');
  const isListed = (line) => /^(\/|bundled:)/.test(line) && !ERROR.test(line);
  for (const [, file, line, message] of lines.map((text) => ERROR.exec(text)).filter(Boolean)) {
    record({ type: 'error', file: file && relative(path.resolve(file)), line: Number(line), message });
  }
  if (status === 0 && lines.some(isListed)) recordChecked(lines.filter(isListed));
  process.stdout.write(lines.filter((line) => !isListed(line)).join('\n'));
  process.exit(status === null ? 1 : status);
}

// With these it checks nothing, never ends, or prints files for the project's own use.
const ASIDE = /^--?(w|watch|v|version|h|help|init|showConfig|clean|dry|listFiles(Only)?)$/i;
if (!words.some((word) => ASIDE.test(word))) compile();
