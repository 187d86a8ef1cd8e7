import { mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { quote } from 'shlex';
import which from 'which';
import type { Environment } from '../../system/environment.js';
import { packagePath } from '../../system/package-path.js';

/** In bytes. Node's program is larger, even where most of it is in a shared library. */
const LARGEST_SCRIPT = 10_000;

/** A version manager's stand-in may look for `node` on PATH, find ours, and so go round for ever. */
function isNodeItself(path: string): boolean {
  return /^node(js)?$/.test(basename(realpathSync(path))) && statSync(path).size > LARGEST_SCRIPT;
}

/** Puts the preload back for a script that replaces NODE_OPTIONS, as `NODE_OPTIONS=--no-warnings jest` does. */
function nodeShim(node: string, preload: string): string {
  return [
    `case \${AUTORESEARCH_RESULTS:+on}:\${NODE_OPTIONS-} in`,
    `  :* | *${quote(preload)}*) ;;`,
    `  *) export NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }"${quote(preload)} ;;`,
    'esac',
    `exec ${quote(node)} "$@"`,
  ].join('\n');
}

function toolShim(tool: string, own: string): string {
  const words = [packagePath('bin/results/shim/shim.sh'), tool, process.execPath, own];
  return `exec /bin/sh ${words.map(quote).join(' ')} "$@"`;
}

/** Stands in only for tools that are on PATH, so that a script that looks for one gets the true answer. */
export function shimVariables(dir: string, { PATH }: Environment, preload: string): Environment {
  if (!PATH) return {};
  const own = join(dir, 'path');
  const find = (tool: string) => which.sync(tool, { path: PATH, nothrow: true });
  const write = (tool: string, body: string) => writeFileSync(join(own, tool), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  mkdirSync(own, { recursive: true });
  for (const tool of ['go', 'cargo'].filter(find)) write(tool, toolShim(tool, own));
  const node = find('node');
  if (node && isNodeItself(node)) write('node', nodeShim(node, preload));
  return { PATH: `${own}${delimiter}${PATH}` };
}
