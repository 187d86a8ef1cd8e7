import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';

/** Turns the paths that runners give into ones that are the same in every checkout. */
export interface Sources {
  /** From the checkout's root. Undefined for a file that is missing, outside the checkout, or installed in it. */
  pathOf(file: string): string | undefined;
  withoutRoot(text: string): string;
}

const FOREIGN = /^\.\.(\/|$)|(^|\/)(node_modules|site-packages)\//;

export function sourcesOf(checkout: string): Sources {
  const given = resolve(checkout);
  // The longer first, as /private/tmp/a holds /tmp/a.
  const roots = [given, existsSync(given) ? realpathSync(given) : given].sort((a, b) => b.length - a.length);
  const known = new Map<string, string | undefined>();
  const locate = (file: string) => {
    const full = resolve(given, file);
    const paths = existsSync(full) ? roots.map((root) => relative(root, full)) : [];
    return paths.find((path) => path !== '' && !FOREIGN.test(path));
  };
  return {
    pathOf(file) {
      if (!known.has(file)) known.set(file, locate(file));
      return known.get(file);
    },
    withoutRoot: (text) => roots.reduce((rest, root) => rest.replaceAll(`${root}/`, '').replaceAll(root, '.'), text),
  };
}
