// Recorded histories: Temporal's own JSON, gzipped, one file for each execution.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON, historyToJSON } from '@temporalio/common/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { Seal } from '../../../src/service/seal.js';

export const HISTORIES = fileURLToPath(new URL('../../fixtures/histories', import.meta.url));
const BUNDLE = fileURLToPath(new URL('../../../dist/workflow-bundle.js', import.meta.url));

const fromBase64 = (text) => Buffer.from(text, 'base64').toString();
const isPayload = (key, value) => key === 'data' && typeof value === 'string';

/** A history as the holder of the home's key can read it. */
export function unsealed(part, client) {
  if (Array.isArray(part)) return part.map((each) => unsealed(each, client));
  if (!part || typeof part !== 'object' || ArrayBuffer.isView(part)) return part;
  const opened = part.metadata && part.data && Seal.of(client).open(part);
  const fields = opened || Object.fromEntries(Object.entries(part).map(([key, each]) => [key, unsealed(each, client)]));
  return Object.assign(Object.create(Object.getPrototypeOf(part)), fields);
}

/** A history with its payloads as text, to search in. */
export function historyText(history) {
  return JSON.stringify(JSON.parse(historyToJSON(history)), (key, value) =>
    isPayload(key, value) ? fromBase64(value) : value,
  );
}

/** A history's JSON with each key of `replacements` replaced, inside payloads too, and with no client's identity. */
export function scrubbed(history, replacements) {
  const scrub = (text) => Object.entries(replacements).reduce((rest, [from, to]) => rest.replaceAll(from, to), text);
  return JSON.parse(historyToJSON(history), (key, value) => {
    if (isPayload(key, value)) return Buffer.from(scrub(fromBase64(value))).toString('base64');
    if (key === 'identity') return 'recorder';
    return typeof value === 'string' ? scrub(value) : value;
  });
}

/** The histories of the current format, by file name. */
export function recordedHistories() {
  const names = readdirSync(HISTORIES, { recursive: true }).filter((name) => name.endsWith('.json.gz'));
  return Object.fromEntries(names.map((name) => [name, JSON.parse(gunzipSync(readFileSync(join(HISTORIES, name))))]));
}

/** Replays histories against the built workflows. Gives the error of each that does not fit, by name. */
export async function replay(histories) {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const names = Object.keys(histories);
  const replays = names.map((name) => ({
    workflowId: histories[name].events[0].workflowExecutionStartedEventAttributes.workflowId,
    history: historyFromJSON(histories[name]),
  }));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: { codePath: BUNDLE } }, replays)) {
    errors.push(error);
  }
  if (errors.length !== names.length) throw new Error(`Only ${errors.length} of ${names.length} were replayed.`);
  return Object.fromEntries(errors.flatMap((error, index) => (error ? [[names[index], String(error)]] : [])));
}
