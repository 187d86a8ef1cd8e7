// A --reporter flag would replace the reporters in the user's config. So this listens to the method through which
// Vitest calls them all.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { explain, openReport, quietly, restoreEnvironment } = require('./report.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', run: 'started', skip: 'skipped', todo: 'skipped' };
const RUN_ENDS = ['onTestRunEnd', 'onFinished'];

const hasInlineTests = (file) => quietly(() => /if \(import\.meta\.vitest\)/.test(readFileSync(file, 'utf8')));
const reasonOf = (error) => [explain(error), error?.diff].filter(Boolean).join('\n');

function record({ state }) {
  const write = openReport();
  let lastId = 0;

  function visit(task, place) {
    const id = ++lastId;
    const status = STATUSES[task.result?.state ?? (task.mode === 'run' ? '' : task.mode)];
    const output = task.result?.errors?.map(reasonOf).join('\n');
    // A suite is written even if it never ran, since it links its tests to the file.
    if (status || task.tasks)
      write({ ...place, id, isSuite: Boolean(task.tasks), status: status ?? 'skipped', output });
    for (const child of task.tasks ?? []) visit(child, { ...place, parent: id, names: [...place.names, child.name] });
  }

  // Several projects may run one file, and its tests must keep their order.
  const files = [...state.getFiles()].sort((a, b) => (a.projectName ?? '').localeCompare(b.projectName ?? ''));
  for (const task of files) visit(task, { file: task.filepath, names: [], isInline: hasInlineTests(task.filepath) });
  return write;
}

function recordRun(vitest) {
  const write = record(vitest);
  if (vitest.config.dangerouslyIgnoreUnhandledErrors) return;
  for (const error of vitest.state.getUnhandledErrors()) {
    write({ file: error?.VITEST_TEST_PATH, names: [], status: 'failed', output: reasonOf(error) });
  }
}

function listen(target) {
  const { report } = target;
  let isRecorded = false;
  target.report = function (event, ...args) {
    if (!isRecorded && RUN_ENDS.includes(event) && this.mode !== 'benchmark') {
      isRecorded = true;
      quietly(() => recordRun(this));
    }
    return report.call(this, event, ...args);
  };
}

/** Before version 3 no module exports the class, but the sequencer is given the instance. */
function listenThroughSequencer({ prototype }) {
  const { sort } = prototype;
  prototype.sort = function (...args) {
    prototype.sort = sort;
    quietly(() => listen(this.ctx));
    return sort.apply(this, args);
  };
}

async function attach(dist) {
  const load = (path) => import(pathToFileURL(join(dist, path)).href);
  const chunks = readdirSync(join(dist, 'chunks'));
  const modules = await Promise.all(
    chunks.filter((name) => /^cli-api\./.test(name)).map((name) => load(`chunks/${name}`)),
  );
  const found = modules.flatMap(Object.values).find((value) => value?.name === 'Vitest' && value.prototype?.report);
  if (found) listen(found.prototype);
  else listenThroughSequencer((await load('node.js')).BaseSequencer);
}

function watch(root) {
  restoreEnvironment();
  // Vitest loads the same modules and then starts a server, so this is done first.
  attach(join(root, 'dist')).catch(() => {});
}

module.exports = { watch };
