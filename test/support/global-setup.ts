import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBinary } from '../../src/service/binary.js';
import { stopService } from '../../src/service/control.js';
import { environmentOf } from '../../src/system/environment.js';
import { openHome } from '../../src/system/home.js';

/** Tests have homes and caches of their own, so the server binary is found or installed once, here. */
export default async function setup() {
  const binary = await ensureBinary(environmentOf(process.env), (line) => console.error(line));
  process.env.AUTORESEARCH_TEMPORAL_BIN = binary.path;
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-test-')));
  process.env.AUTORESEARCH_TEST_ROOT = root;
  return async () => {
    await stopService(openHome({ AUTORESEARCH_HOME: join(root, 'home') }));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
}
