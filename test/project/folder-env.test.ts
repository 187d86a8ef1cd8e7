import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { withFolderEnv } from '../../src/project/folder-env.js';

it.each([
  ['echo Welcome', 'it printed something other than JSON'],
  ['exit 3', 'it ended with 3'],
])('says why, and what to do, when direnv does `%s`', async (script, why) => {
  const dir = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'envrc-'));
  writeFileSync(join(dir, '.envrc'), '');
  writeFileSync(join(dir, 'direnv'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  await expect(withFolderEnv({ PATH: dir }, dir)).rejects.toThrow(new RegExp(`${why}.*direnv allow`, 's'));
});
