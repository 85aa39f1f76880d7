// A Vitest reporter.
import { createRequire } from 'node:module';

const { record, recordTest } = createRequire(import.meta.url)('./checks-shared.cjs');

function report(file, task, names) {
  const { state, errors = [] } = task.result || {};
  if (!task.tasks) {
    const status = { pass: task.fails ? 'skipped' : 'passed', fail: 'failed' }[state] || 'skipped';
    recordTest(file, names.join(' > '), status, errors[0]);
    return;
  }
  if (errors.length > 0) recordTest(file, names.join(' > '), 'failed', errors[0], true);
  for (const child of task.tasks) report(file, child, [...names, child.name]);
}

export default class {
  onInit() {
    this.running = true;
    record({ type: 'start', runner: 'vitest' });
  }

  // Version 3 calls both this and the next; older ones only the next, and newer ones only this.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map(({ task }) => task), errors);
  }

  onFinished(files = [], errors = []) {
    if (!this.running) return;
    this.running = false;
    for (const file of files) report(file.filepath, file, []);
    for (const error of errors) recordTest('', 'unhandled error', 'failed', error, true);
    record({ type: 'end' });
  }
}
