import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shlex';
import { ensureBinary } from '../../src/service/binary.js';
import { stopService } from '../../src/service/control.js';
import { environmentOf } from '../../src/system/environment.js';
import { openHome } from '../../src/system/home.js';

/** The same server, but for a history that a test deletes: that would otherwise stay for a minute or two. */
function deletingAtOnce(binary, dir) {
  const setting = '--dynamic-config-value history.transferProcessorEnsureCloseBeforeDelete=false';
  const script = `#!/bin/sh\n[ "$2" = start-dev ] && set -- "$@" ${setting}\nexec ${quote(binary)} "$@"\n`;
  writeFileSync(join(dir, 'temporal'), script, { mode: 0o755 });
  return join(dir, 'temporal');
}

/** Tests have homes and caches of their own, so the server binary is found or installed once, here. */
export default async function setup() {
  const binary = await ensureBinary(environmentOf(process.env), (line) => console.error(line));
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-test-')));
  process.env.AUTORESEARCH_TEST_ROOT = root;
  process.env.AUTORESEARCH_TEMPORAL_BIN = deletingAtOnce(binary.path, root);
  return async () => {
    await stopService(openHome({ AUTORESEARCH_HOME: join(root, 'home') }));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
}
