import { UserError } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import type { Git } from './git.js';

export interface Identity {
  name: string;
  email: string;
}

/** Leaves a passphrase prompt nowhere to appear. One that appears all the same runs into the time limit. */
const NO_PROMPT = { GPG_TTY: '/dev/null', DISPLAY: '', WAYLAND_DISPLAY: '', SSH_ASKPASS_REQUIRE: 'never' };
const LONGEST_SIGNING_MS = 20_000;
const MOST_SUBJECTS = 6;
const EMPTY_BASE = 'Empty base';
/** For a commit that nobody will read: with a fixed time, a retry makes the very same one. */
export const FIXED_TIME = 1000;

/** For commits that nobody is shown, and where git knows no user. */
export const OWN_IDENTITY: Identity = { name: 'autoresearch', email: 'autoresearch@localhost' };

export async function identityOf(git: Git): Promise<Identity> {
  const [, name, email] = /^(.+) <(.*)>/.exec((await git.ask(['var', 'GIT_AUTHOR_IDENT'])) ?? '') ?? [];
  return name && email ? { name, email } : OWN_IDENTITY;
}

/** Everything is explicit, the time included, so that making a commit twice gives one commit, unless it is signed. */
export async function commitTree(
  git: Git,
  commit: { tree: string; parents: string[]; message: string; by: Identity; at: number; isSigned?: boolean },
): Promise<string> {
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, commit.by.name],
      [`GIT_${role}_EMAIL`, commit.by.email],
      [`GIT_${role}_DATE`, `@${Math.floor(commit.at / 1000)} +0000`],
    ]),
  );
  const parents = commit.parents.flatMap((parent) => ['-p', parent]);
  const input = `${commit.message.replaceAll('\0', '').trim()}\n`;
  const args = [...parents, commit.tree];
  if (!commit.isSigned) return git.run(['commit-tree', ...args], { input, env });
  const options = { input, env: { ...env, ...NO_PROMPT }, timeoutMs: LONGEST_SIGNING_MS };
  const { ok, stdout, stderr } = await git.attempt(['commit-tree', '--gpg-sign', ...args], options);
  if (ok) return stdout;
  throw new UserError({
    cause: `commit.gpgSign is set, but git cannot sign with nobody there: ${oneLine(stderr, 400)}`,
    fix: 'Unlock the key in gpg-agent or ssh-agent for as long as the run lasts, or use one with no passphrase.',
  });
}

/** Stands in as the base of a repository that has no commit yet. It is the same commit every time. */
export async function emptyBase(git: Git): Promise<string> {
  const tree = await git.run(['mktree'], { input: '' });
  return commitTree(git, { tree, parents: [], message: EMPTY_BASE, by: OWN_IDENTITY, at: FIXED_TIME });
}

/** The subjects of the latest commits up to this one, merges aside. */
export async function recentSubjects(git: Git, commit: string): Promise<string[]> {
  const listed = await git.ask(['rev-list', '--no-merges', `--max-count=${MOST_SUBJECTS}`, '--format=> %s', commit]);
  const subjects = [...(listed ?? '').matchAll(/^> (.+)/gm)].map(([, subject = '']) => oneLine(subject, 120));
  return subjects.filter((subject) => subject !== EMPTY_BASE);
}

export async function isEmptyBase(git: Git, commit: string): Promise<boolean> {
  return (await git.run(['cat-file', 'commit', commit])).endsWith(` 1 +0000\n\n${EMPTY_BASE}`);
}
