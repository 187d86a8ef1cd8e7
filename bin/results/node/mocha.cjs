// Mocha takes one reporter only, so this listens to its Runner. With --parallel, the workers' events arrive there too.
const { resolve } = require('node:path');
const { explain, openReport, quietly } = require('./report.cjs');

function listen(runner, write) {
  let id = 0;
  let file;
  /** The test that has started and not ended. */
  let open;
  let ended;
  let isRetry = false;

  const recordOf = (test) => ({ id: ++id, file: test.file ?? file, names: test.titlePath() });

  function begin(test) {
    open = isRetry ? open : recordOf(test);
    isRetry = false;
    write({ ...open, status: 'started' });
  }

  function end(record, status, error) {
    write({ ...record, status, output: explain(error) });
    [ended, open, isRetry] = [record, undefined, false];
  }

  function fail(subject, error) {
    if (open) return end(open, 'failed', error);
    const record = recordOf(subject);
    // A hook's failure is its suite's.
    if (subject.type !== 'test') return end({ ...record, names: record.names.slice(0, -1) }, 'failed', error);
    // A test can fail after it has passed, as when it calls `done` twice.
    end(ended?.names.join() === record.names.join() ? ended : record, 'failed', error);
  }

  const on = (event, handle) => runner.on(event, (...args) => quietly(() => handle(...args)));
  on('suite', (suite) => {
    file = suite.file;
  });
  on('test', begin);
  on('retry', () => {
    isRetry = true;
  });
  on('pass', (test) => end(open ?? recordOf(test), 'passed'));
  on('pending', (test) => end(open ?? recordOf(test), 'skipped'));
  on('fail', fail);
}

function watch(root) {
  const exported = require(root);
  const { prototype } = exported.default ?? exported;
  const { loadFilesAsync, run } = prototype;
  let write;
  // Any later instance is one that a test made.
  let first;
  let hasRun = false;
  const isFirst = (mocha) => {
    first ??= mocha;
    write ??= openReport();
    return mocha === first;
  };

  prototype.run = function (...args) {
    const isOwn = isFirst(this) && !hasRun;
    hasRun ||= isOwn;
    const runner = run.apply(this, args);
    if (isOwn) quietly(() => listen(runner, write));
    return runner;
  };

  if (!loadFilesAsync) return;
  prototype.loadFilesAsync = function (...args) {
    if (!isFirst(this)) return loadFilesAsync.apply(this, args);
    let file;
    this.suite.on('pre-require', (_globals, path) => {
      file = path && resolve(path);
    });
    const loading = loadFilesAsync.apply(this, args);
    loading.catch((error) => write({ file, names: [], status: 'failed', output: explain(error) }));
    return loading;
  };
}

module.exports = { watch };
