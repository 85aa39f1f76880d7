// A Jest reporter.
'use strict';
const { record, recordTest } = require('./checks-shared.cjs');

module.exports = class {
  onRunStart() {
    record({ type: 'start', runner: 'jest' });
  }

  onTestResult(_, { testFilePath, testResults, testExecError, failureMessage }) {
    if (testExecError) {
      recordTest(testFilePath, '', 'failed', testExecError.message || failureMessage, true);
    }
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const known = status === 'passed' || status === 'failed' ? status : 'skipped';
      recordTest(testFilePath, [...ancestorTitles, title].join(' > '), known, failureMessages[0]);
    }
  }

  onRunComplete(_, all) {
    const finished = all.numPassedTestSuites + all.numFailedTestSuites + all.numPendingTestSuites;
    record({ type: 'end', partial: finished < all.numTotalTestSuites });
  }

  getLastError() {}
};
