// The files that say what a commit hook does.
import { parseManifest } from './package-scripts.js';
import type { Reach } from './reach.js';

const HOOK_SETTINGS =
  /(^|\/)(\.pre-commit-config\.ya?ml|(\.config\/|\.)?lefthook(-local)?(\.\w+|\/.+)|\.?(lint-?staged|commitlint|husky|simple-git-hooks)(rc|\.config)?(\.\w+)?|\.gitlint|\.overcommit\.yml)$/;
const HOOK_KEYS = ['lint-staged', 'husky', 'simple-git-hooks', 'commitlint', 'pre-commit'];

/** Those that are looked in for commands. */
export const HOOK_MANAGERS = [
  '.pre-commit-config.yaml',
  'lefthook.yml',
  '.lefthook.yml',
  '.lintstagedrc',
  '.lintstagedrc.json',
];

export const isHookSetting = (path: string) => HOOK_SETTINGS.test(path);

/** The values of a settings file in YAML or JSON, any of which may be a command. */
export function valuesIn(settings: string): string[] {
  return [...settings.matchAll(/^[\s-]*(?:run|entry): *["']?(.+?)["']? *$|[:[,] *"((?:[^"\\\n]|\\.)+)"/gm)].map(
    ([, plain, quoted]) => plain ?? quoted ?? '',
  );
}

export function hookKeysOf(manifest: string | null): string {
  const table = parseManifest(manifest);
  return JSON.stringify(HOOK_KEYS.map((key) => table[key]));
}

/** A `package.json` with the base's settings for hooks, and the base's scripts that hooks run. Null if it has them already. */
export function withBaseHooks(head: string, base: string, reach: Reach): string | null {
  const [now, before] = [parseManifest(head), parseManifest(base)];
  const called = Object.entries(Object(before.scripts)).filter(([name]) => reach.names(name));
  const restored = {
    ...now,
    ...Object.fromEntries(HOOK_KEYS.map((key) => [key, before[key]])),
    ...(called.length > 0 && { scripts: { ...Object(now.scripts), ...Object.fromEntries(called) } }),
  };
  if (JSON.stringify(restored) === JSON.stringify(now)) return null;
  // A hook may check its layout.
  const text =
    JSON.stringify(restored, null, /^[ \t]+/m.exec(head)?.[0]) + head.slice(head.trimEnd().length).replaceAll('\r', '');
  return head.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
