#!/usr/bin/env node
// Runs the bundled CLI with V8's compiled code kept beside it, as Python keeps .pyc files. Node 20 has no switch for this.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** A shorter life, such as that of `--help`, has compiled too little to be worth keeping. */
const WORTH_KEEPING_S = 1;

function runBundle() {
  const filename = fileURLToPath(new URL('../dist/cli.cjs', import.meta.url));
  // It holds only the functions that have run, so the main job has one of its own.
  const cache = `${filename}.${process.version}${process.argv[2] === 'start' ? '.start' : ''}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const source = `(function (require, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  process.once('exit', () => {
    if ((cachedData && !script.cachedDataRejected) || process.uptime() < WORTH_KEEPING_S) return;
    try {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // A read-only install only starts a little slower.
    }
  });
  script.runInThisContext()(createRequire(filename), filename);
}

// The worker has native code and threads, which cannot be bundled.
if (process.argv[2] === 'worker') await import('../dist/cli/main.js');
else runBundle();
