// What no change may hold, whatever the gates say.
import { posix } from 'node:path';
import prettyBytes from 'pretty-bytes';
import type { CheckoutPlan } from '../../adapters/git/checkout.js';
import { type FileChange, LINK, readBlobs, SUBMODULE, sizesOf } from '../../adapters/git/diffs.js';
import type { Git } from '../../adapters/git/git.js';
import { failure } from '../../adapters/git/remote.js';
import { fetchStore, submodulesAt } from '../../adapters/git/submodules.js';
import { describeLeak, type Leak } from '../../domain/secrets/leaks.js';
import { bullets, clip } from '../../domain/text/text.js';

/** GitHub refuses a push with a larger file, and so does GitLab's free plan. */
const LARGEST_FILE = 100_000_000;
const LONGEST_LIST = 2000;

function objection(what: string, lines: string[], advice: string): string[] {
  return lines.length > 0 ? [`${what}\n${clip(bullets(lines), LONGEST_LIST)}\n${advice}`] : [];
}

export async function largeFiles(git: Git, changed: FileChange[]): Promise<string[]> {
  const sizes = await sizesOf(
    git,
    changed.flatMap(({ after }) => (after && after.mode !== SUBMODULE ? after.id : [])),
  );
  const large = changed.flatMap(({ path, after }) => {
    const size = sizes.get(after?.id) ?? 0;
    return size > LARGEST_FILE ? `${path} (${prettyBytes(size)})` : [];
  });
  return objection(
    'A file is too large for a forge to take',
    large,
    `Remove it, or keep it under ${prettyBytes(LARGEST_FILE)}.`,
  );
}

export async function strayLinks(git: Git, commit: string, changed: FileChange[]): Promise<string[]> {
  const links = changed.filter(({ after }) => after?.mode === LINK);
  const targets = await readBlobs(
    git,
    links.flatMap(({ after }) => after?.id ?? []),
  );
  const stray: string[] = [];
  for (const { path, after } of links) {
    const target = targets.get(after?.id) ?? '';
    const leaves = posix.isAbsolute(target) || /^\.(\.|git)(\/|$)/i.test(posix.join(posix.dirname(path), target));
    // It may also leave by way of another link.
    const followed =
      leaves ||
      (await git.run(['cat-file', '--batch-check', '--follow-symlinks'], { input: `${commit}:${path}\n` })).startsWith(
        'symlink ',
      );
    if (followed) stray.push(`${path} -> ${target}`);
  }
  return objection(
    'A new link leaves the tree',
    stray,
    'Remove it, or point it at a file of the project with a relative path.',
  );
}

export async function conflictMarkers(git: Git, commit: string, conflicts: string[]): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const markers = await git.ask([
    '--literal-pathspecs',
    'grep',
    '-nE',
    '--no-column',
    '^(<{7}|>{7}) ',
    commit,
    '--',
    ...conflicts,
  ]);
  return markers ? [`Conflict markers are left\n${clip(markers.replaceAll(`${commit}:`, ''), LONGEST_LIST)}`] : [];
}

export function secretsHeld(leaks: Leak[]): string[] {
  return objection(
    'The change holds a secret',
    leaks.map(describeLeak),
    'Take it out, and read it from the environment or from a file that git ignores. In a test or an example, use a plain stand-in such as `test-token`. Do not encode or split a real one.',
  );
}

export function leftOutFiles(lines: string[]): string[] {
  return objection(
    'git could not add these files, so they are not in the change',
    lines,
    'Make each again in a way that git can add, or do without it.',
  );
}

/** Nobody else could check out a change that points at a commit which only this machine has. */
export async function unpublishedSubmodules(
  plan: CheckoutPlan,
  { base, commit }: { base: string; commit: string },
  changed: FileChange[],
): Promise<string[]> {
  if (!changed.some(({ path, after }) => after?.mode === SUBMODULE || path === '.gitmodules')) return [];
  const [before, now] = await Promise.all([submodulesAt(plan.source, base), submodulesAt(plan.source, commit)]);
  const undeclared = changed.filter(
    ({ path, after }) => after?.mode === SUBMODULE && !now.some((each) => each.path === path),
  );
  const lines = undeclared.map(({ path }) => `${path}: .gitmodules gives it no address`);
  for (const { path, commit: pointer, fetchUrl, declaredUrl } of now) {
    const known = before.filter((old) => old.declaredUrl === declaredUrl);
    if (known.some((old) => old.commit === pointer)) continue;
    const { store, error } = await fetchStore(plan, known.length > 0 ? fetchUrl : declaredUrl, known.length === 0);
    // An outage is not the agent's to mend.
    if (error && known.length > 0) throw failure(`fetch the submodule ${path}`, error);
    if (error) lines.push(`${path}: its remote cannot be fetched: ${error}`);
    else if (!(await store.ask(['for-each-ref', '--count=1', '--contains', pointer])))
      lines.push(`${path}: no branch or tag of its remote has ${pointer.slice(0, 12)}`);
  }
  return objection(
    'A submodule points at a commit that nobody else can fetch',
    lines,
    'Nothing is pushed to a submodule. Check out a commit that its remote has, and make the change in this repository.',
  );
}
