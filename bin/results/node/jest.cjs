// Jest adds each file's result to its totals through one function. Listening there leaves the user's reporters and
// results processor in place, and also works with --bail, which exits before either could be asked.
const Module = require('node:module');
const { openReport, quietly } = require('./report.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };

function record(write, { testFilePath: file, testResults, testExecError, failureMessage }) {
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const names = [...ancestorTitles, title];
    write({ file, names, status: STATUSES[status] ?? 'skipped', output: failureMessages?.join('\n') });
  }
  if (testExecError) write({ file, names: [], status: 'failed', output: failureMessage ?? testExecError.message });
}

function listening(exports, write) {
  const addResult = (totals, result) => {
    quietly(() => record(write, result));
    return exports.addResult(totals, result);
  };
  return Object.create(exports, { addResult: { value: addResult } });
}

function watch() {
  let write;
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const exports = load.call(this, request, parent, ...rest);
    if (request === '@jest/core') write ??= openReport();
    const isWanted = request === '@jest/test-result' && parent?.filename?.includes('/@jest/core/');
    return isWanted && write ? listening(exports, write) : exports;
  };
}

module.exports = { watch };
