// Writes the lines that src/adapters/test-results/records.ts reads.
const { openSync, writeSync } = require('node:fs');
const { join } = require('node:path');

const DIR = process.env.AUTORESEARCH_RESULTS;
const OWN_OPTION = / ?--require "[^"]*\/results\/node\/preload\.cjs"/g;
const KEPT_END = 4000;
// Kept from the start, since tests in this process may replace them with fakes.
const { stringify } = JSON;
const now = process.hrtime.bigint;

/** A fault of ours must never fail the gate. */
function quietly(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A runner that a test starts is not the gate's, so its results must not count. */
function restoreEnvironment() {
  delete process.env.AUTORESEARCH_RESULTS;
  const shims = `${join(DIR, 'path')}:`;
  if (process.env.PATH) process.env.PATH = process.env.PATH.replaceAll(shims, '');
  const options = process.env.NODE_OPTIONS?.replace(OWN_OPTION, '');
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
}

/** It loses its middle, and no word is cut in two, since half of a secret could not be masked. */
function shortened(text) {
  if (text.length <= 2 * KEPT_END) return text;
  const [head, tail] = [text.slice(0, KEPT_END), text.slice(-KEPT_END)];
  return `${head.replace(/(?<!\S)\S*$/, '')}\n${tail.replace(/^\S*/, '')}`;
}

/** Called once a runner has begun. Gives a function that writes one record at once, so that a crash loses none. */
function openReport() {
  restoreEnvironment();
  const file = quietly(() => openSync(join(DIR, `${now()}-${process.pid}.jsonl`), 'a'));
  return (record) => {
    const output = record.status === 'failed' ? record.output && shortened(record.output) : undefined;
    quietly(() => writeSync(file, `${stringify({ ...record, output })}\n`));
  };
}

/** An error's message and stack, whatever was thrown. */
function explain(error) {
  const message = String(error?.message ?? error ?? '');
  const stack = typeof error?.stack === 'string' ? error.stack : '';
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

module.exports = { explain, openReport, quietly, restoreEnvironment, shortened };
