import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Searched for, because this module runs from `src/`, from `dist/` and from inside the CLI's bundle. */
function rootAbove(dir: string): string {
  return existsSync(join(dir, 'package.json')) || dirname(dir) === dir ? dir : rootAbove(dirname(dir));
}

const ROOT = rootAbove(dirname(fileURLToPath(import.meta.url)));

/** A file that ships with this package. */
export function packagePath(path: string): string {
  return join(ROOT, path);
}
