// node:test sends every event through one stream, whichever reporters the user chose. This listens to that stream.
const EventEmitter = require('node:events');
const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { explain, openReport, quietly, shortened } = require('./report.cjs');

const IMPORTS_NODE_TEST = /(?:from|import|require)\s*\(?\s*['"]node:test['"]/;

const usesNodeTest = (file) => quietly(() => IMPORTS_NODE_TEST.test(readFileSync(file, 'utf8')));
const pathOf = (file) => (file?.startsWith('file:') ? fileURLToPath(file) : file);
const isWholeFile = ({ nesting, name, file }) => nesting === 0 && resolve(name) === pathOf(file);
const placeOf = ({ file, line, column, nesting, name }) => [file, line, column, nesting, name].join(':');
const isSet = (flag) => flag !== undefined && flag !== false;
const failureOf = ({ details }) => explain(details?.error?.cause ?? details?.error);

function listen(stream, script) {
  const write = openReport();
  const stderr = new Map();
  // The ids of tests that have begun and are not reported yet, by where they stand in the source.
  const waiting = new Map();
  // Both hold one test for each depth. Tests are reported in the source's order, which is not the order they run in.
  const running = [];
  const reporting = [];
  let lastId = 0;

  function enter(stack, data, id) {
    const parent = stack[data.nesting - 1];
    const names = [...(parent?.names ?? []), data.name];
    stack[data.nesting] = { id, parent: parent?.id, file: parent?.file ?? pathOf(data.file) ?? script, names };
    return stack[data.nesting];
  }

  function begin(data) {
    if (isWholeFile(data)) return;
    const test = enter(running, data, ++lastId);
    const place = placeOf(data);
    if (!waiting.has(place)) waiting.set(place, { ids: [], next: 0 });
    waiting.get(place).ids.push(test.id);
    write({ ...test, status: 'started' });
  }

  function announce(data) {
    const queue = waiting.get(placeOf(data));
    enter(reporting, data, queue && queue.next < queue.ids.length ? queue.ids[queue.next++] : ++lastId);
  }

  function endFile(data, status) {
    const file = pathOf(data.file);
    // Node also passes a file that exits with 0 before its tests have run.
    if (status === 'passed' && usesNodeTest(file)) return;
    write({ file, names: [], status, output: stderr.get(file) ?? failureOf(data) });
  }

  function end(data, status) {
    if (isWholeFile(data)) return endFile(data, status);
    write({
      ...reporting[data.nesting],
      isSuite: data.details?.type === 'suite',
      status: isSet(data.skip) || isSet(data.todo) ? 'skipped' : status,
      output: failureOf(data),
    });
  }

  const on = (event, handle) => stream.on(event, (data) => quietly(() => handle(data)));
  on('test:dequeue', begin);
  on('test:start', announce);
  on('test:pass', (data) => end(data, 'passed'));
  on('test:fail', (data) => end(data, 'failed'));
  on('test:stderr', ({ file, message }) => {
    const path = resolve(pathOf(file));
    stderr.set(path, shortened((stderr.get(path) ?? '') + message));
  });
}

function watch(script) {
  let hasBegun = false;
  // Node calls this for each new emitter. It is the one place where the stream can be seen from outside.
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    if (hasBegun || this.constructor?.name !== 'TestsStream') return;
    hasBegun = true;
    quietly(() => listen(this, script));
  };
  // Under a plain `node file.js`, a failed import ends the process before there is a stream.
  process.on('uncaughtExceptionMonitor', (error) => {
    if (hasBegun || !usesNodeTest(script)) return;
    quietly(() => openReport()({ file: script, names: [], status: 'failed', output: explain(error) }));
  });
}

module.exports = { watch };
