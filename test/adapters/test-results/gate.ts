import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { collectingEnv, readResults } from '../../../src/adapters/test-results/index.js';
import type { TestResult } from '../../../src/domain/evidence/test-result.js';

const scratch = (name: string) => mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT ?? tmpdir(), name));

/** The machine's tools, with an empty home and none of the caller's other variables. */
export const BARE = { PATH: process.env.PATH ?? '', HOME: scratch('home-'), npm_config_update_notifier: 'false' };

export function project(files: Record<string, string>): string {
  const checkout = scratch('checkout-');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(checkout, path)), { recursive: true });
    writeFileSync(join(checkout, path), text);
  }
  return checkout;
}

/** A project whose `npm test` is `script`, with the packages in `modules`. */
export function npmProject(modules: string, script: string, files: Record<string, string>): string {
  const checkout = project({ 'package.json': JSON.stringify({ scripts: { test: script } }), ...files });
  symlinkSync(modules, join(checkout, 'node_modules'));
  return checkout;
}

const lineOf = ({ status, group, title }: TestResult) => `${status} ${group}: ${title}`;

export function runGate(checkout: string, command: string, { env = {}, inject = true } = {}) {
  const collection = { dir: join(scratch('gate-'), 'its reports'), checkout };
  const own = { ...BARE, ...env };
  const variables = { ...own, ...collectingEnv(collection, own, inject) };
  const from = Date.now();
  const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], {
    cwd: checkout,
    env: variables,
    encoding: 'utf8',
  });
  const results = readResults(collection, { from, to: Date.now() });
  const find = (title: string | null) => results?.find((result) => result.title === title);
  return { status, stdout, stderr, results, find, lines: results?.map(lineOf).sort() };
}

/** The exit code and what was printed, without the digits, which hold times. */
export function seenBy({ status, stdout, stderr }: ReturnType<typeof runGate>) {
  const withoutFigures = (text: string) => text.replace(/[\d.]+(m?s\b)?/g, '0');
  return { status, stdout: withoutFigures(stdout), stderr: withoutFigures(stderr) };
}
