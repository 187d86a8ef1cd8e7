// Files that their owner may not read or delete. Root may, so under root the product runs without those powers.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ownService } from '../../support/own-service.js';
import { BIN } from '../../support/sandbox.js';
import { SCORES } from '../../support/scenario.js';
import { works } from '../../support/tools.js';
import { SOLVED, user } from './user.js';

const AS_OWNER = process.getuid() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search,-fowner' : '';
const service = ownService();
afterAll(() => service.remove());
const bin = join(service.root, 'autoresearch');
writeFileSync(bin, `#!/bin/sh\nexec ${AS_OWNER} ${BIN} "$@"\n`, { mode: 0o755 });
const owner = (options) => user({ ...options, root: service.root, bin, env: { HOME: service.root } });
const canRun = works(`${AS_OWNER} true`);

test.runIf(canRun)("a read-only cache stops neither the next call, nor the run's end, nor clean", async () => {
  const cache =
    'mkdir -p cache.local/mod; touch cache.local/mod/a; chmod -R a-w cache.local; ! rm -f cache.local/mod/a';
  const box = owner({
    sh: cache,
    script: { review: { ...SCORES[72], sh: `test ! -e cache.local; ${cache}` } },
    config: { maxRounds: 1, gates: { test: `[ -e cache.local ] || { ${cache}; }; node --test` } },
  });
  const { status, notes = [], stderr } = await box.start();
  expect([status, notes], stderr).toEqual(['blocked', []]);
  const { cwd } = box.calls()[0];
  expect([join(cwd, 'cache.local/mod/a'), join(cwd, '../gates')].map(existsSync)).toEqual([true, false]);
  expect(await box.json(['clean', '-p', '.'])).toMatchObject({ exitCode: 0, failed: [] });
  expect(existsSync(cwd)).toBe(false);
});

test.runIf(canRun)('a file or a folder that cannot be read goes to the fixer', async () => {
  const sh = 'mkdir src/shut; echo 1 > src/shut/a.txt; echo 2 > src/b.txt; chmod 0 src/shut src/b.txt';
  const box = owner({ sh, script: { fix: { write: { 'src/b.txt': '2\n' } } } });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  expect(box.calls()[1].prompt).toMatch(/- src\/shut\/?: Permission denied\n- src\/b\.txt: .*Permission denied/);
  expect(box.shipped()).toEqual(['A src/b.txt', ...SOLVED]);
});
