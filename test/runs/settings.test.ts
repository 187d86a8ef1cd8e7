import { expect, test } from 'vitest';
import { findPlace } from '../../src/runs/project.js';
import { settingsAt } from '../../src/runs/settings.js';
import { sandbox } from '../support/sandbox.js';

test.for([
  ['.autoresearch/results.tsv', undefined],
  ['new/folder/.autoresearch/issues/issue-1.md', undefined],
  ['new/HANDOFF.md', undefined],
  ['new/folder/说明 a.md', true],
  ['src/add.js', true],
])('writing %s leaves uncommitted changes: %s', async ([path, expected]) => {
  const { dir, env, write } = sandbox();
  write({ [path]: 'text' });
  expect((await settingsAt(await findPlace(dir, env), {}, env)).hadUncommitted).toBe(expected);
});
