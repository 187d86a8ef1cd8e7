import { cpSync, lstatSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Environment } from '../../system/environment.js';
import { writeAtomically } from '../../system/files.js';
import { packagePath } from '../../system/package-path.js';
import { type Collection, entriesOf, textOf } from './collection.js';
import { shimVariables } from './shims.js';

/** Python runs a .pth file's line if it starts with `import`. This one names no folder, so every gate can share it. */
const PTH_LINE = [
  'import os, sys',
  'own = os.path.join(os.environ.get("AUTORESEARCH_RESULTS") or os.devnull, "python")',
  'sys.version_info >= (3, 7) and os.path.isdir(own) and ' +
    '(sys.path.append(own), __import__("autoresearch_results"), sys.path.pop())\n',
].join('; ');

/** For a gate that sets PYTHONPATH itself, as `PYTHONPATH=src pytest` does. */
function writePth(venv: string): void {
  // A link would lead to an environment that is not this checkout's.
  if (!lstatSync(venv, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const python of entriesOf(join(venv, 'lib'))) {
    const site = join(venv, 'lib', python.name, 'site-packages');
    const pth = join(site, 'autoresearch_results.pth');
    const isSite = python.isDirectory() && lstatSync(site, { throwIfNoEntry: false })?.isDirectory();
    if (isSite && textOf(pth) !== PTH_LINE) writeAtomically(pth, PTH_LINE, 0o644);
  }
}

function pythonVariables({ dir, checkout }: Collection, env: Environment): Environment {
  // A copy, because Python writes bytecode beside what it imports.
  const own = join(dir, 'python');
  cpSync(packagePath('bin/results/python'), own, { recursive: true });
  writePth(join(checkout, '.venv'));
  return { PYTHONPATH: [own, env.PYTHONPATH].filter(Boolean).join(delimiter) };
}

/** Loads the scripts in bin/results. Each does nothing without AUTORESEARCH_RESULTS, and unsets it inside a runner. */
export function hookVariables(collection: Collection, env: Environment): Environment {
  const preload = `--require "${packagePath('bin/results/node/preload.cjs').replace(/["\\]/g, '\\$&')}"`;
  return {
    AUTORESEARCH_RESULTS: collection.dir,
    NODE_OPTIONS: [env.NODE_OPTIONS, preload].filter(Boolean).join(' '),
    ...pythonVariables(collection, env),
    ...shimVariables(collection.dir, env, preload),
  };
}
