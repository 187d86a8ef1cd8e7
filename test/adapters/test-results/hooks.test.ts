import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { collectingEnv } from '../../../src/adapters/test-results/index.js';
import { project } from './gate.js';

const SITE = '.venv/lib/python3.12/site-packages';
const collectIn = (checkout: string) => collectingEnv({ dir: project({}), checkout }, {}, true);

it("hooks into the checkout's own Python environment", () => {
  const checkout = project({ [`${SITE}/a.py`]: '' });
  collectIn(checkout);
  expect(readdirSync(join(checkout, SITE))).toContain('autoresearch_results.pth');
});

it.each(['.venv', '.venv/lib', SITE])("leaves the user's environment alone where %s is a link into it", (link) => {
  const [users, checkout] = [project({ [`${SITE}/a.py`]: '' }), project({})];
  mkdirSync(dirname(join(checkout, link)), { recursive: true });
  symlinkSync(join(users, link), join(checkout, link));
  collectIn(checkout);
  expect(readdirSync(join(users, SITE))).toEqual(['a.py']);
});
