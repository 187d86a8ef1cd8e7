// macOS. In a profile the last rule that matches holds, so outer paths come first.
import type { Environment } from '../../system/environment.js';
import type { Wrapped } from '../jobs/job.js';
import { accessTo, ancestorsOf, type Layout, type Rule } from './rules.js';

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&')}"`;
const verdict = (isAllowed: boolean) => (isAllowed ? 'allow' : 'deny');

function linesOf({ path, access }: Rule): string[] {
  const under = `(subpath ${quoted(path)})`;
  return [
    `(${verdict(access !== 'none')} file-read-data ${under})`,
    `(${verdict(access === 'write')} file-write* ${under})`,
    `(${verdict(access !== 'none')} network-outbound (remote unix-socket ${under}))`,
  ];
}

export function seatbeltProfile(layout: Layout): string {
  const { base, rules, pinned } = layout;
  // Some tools list every folder above the one that they work in.
  const passages = rules
    .flatMap(({ path, access }) => (access === 'none' ? [] : ancestorsOf(path)))
    .filter((path) => accessTo(path, layout) === 'none');
  return [
    '(version 1)',
    '(allow default)',
    // Other processes have secrets in their environment and memory.
    '(deny process-info* mach-priv-task-port)',
    '(allow process-info* mach-priv-task-port (target same-sandbox))',
    ...(base === 'read' ? ['(deny file-write*)'] : []),
    ...rules.flatMap(linesOf),
    ...[...new Set(passages)].map((path) => `(allow file-read-data (literal ${quoted(path)}))`),
    ...pinned.map((path) => `(deny file-write-unlink (literal ${quoted(path)}))`),
  ].join('\n');
}

export function seatbelt(program: string, layout: Layout, _cwd: string, env: Environment): Wrapped {
  return { wrapper: { argv: [program, '-p', seatbeltProfile(layout)], staysAsParent: false }, env };
}
