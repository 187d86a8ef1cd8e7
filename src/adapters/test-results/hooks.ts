import { cpSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Environment } from '../../system/environment.js';
import { namesIn, writeAtomically } from '../../system/files.js';
import { hasRealParents } from '../../system/links.js';
import { packagePath } from '../../system/package-path.js';
import { type Collection, textOf } from './collection.js';
import { shimVariables } from './shims.js';

/** Python runs a .pth file's line if it starts with `import`. This one names no folder, so every gate can share it. */
const PTH_LINE = [
  'import os, sys',
  'own = os.path.join(os.environ.get("AUTORESEARCH_RESULTS") or os.devnull, "python")',
  'sys.version_info >= (3, 7) and os.path.isdir(own) and ' +
    '(sys.path.append(own), __import__("autoresearch_results"), sys.path.pop())\n',
].join('; ');

/** For a gate that sets PYTHONPATH itself, as `PYTHONPATH=src pytest` does. */
function writePth(checkout: string): void {
  for (const python of namesIn(join(checkout, '.venv/lib'))) {
    const pth = `.venv/lib/${python}/site-packages/autoresearch_results.pth`;
    // A link would lead to an environment that is not this checkout's.
    if (hasRealParents(checkout, pth) && textOf(join(checkout, pth)) !== PTH_LINE)
      writeAtomically(join(checkout, pth), PTH_LINE, 0o644);
  }
}

function pythonVariables({ dir, checkout }: Collection, env: Environment): Environment {
  // A copy, because Python writes bytecode beside what it imports.
  const own = join(dir, 'python');
  cpSync(packagePath('bin/results/python'), own, { recursive: true });
  writePth(checkout);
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
