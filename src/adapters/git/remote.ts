import { TryLater, UserError } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import { certificateFile } from '../../system/certificates.js';
import { asVariables, type Git } from './git.js';
import type { Setting } from './lender.js';

export interface WebLogin {
  /** Such as `https://github.com`. No other address is sent the password. */
  origin: string;
  user: string;
  password: string;
}

export type Pushed = { kind: 'pushed' } | { kind: 'foreign'; commit: string };

const PUSH = ['push', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-write-fetch-head', '--no-tags', '--no-recurse-submodules', '--refmap='];
const NO_ACCESS =
  /authentication failed|could not read (username|password)|permission .*denied|error: 40[134]|repository .*not found|does not appear to be a git repository|host key verification|certificate/i;
const REJECTED = /\[remote rejected\] (?!.*\((failed to (update|lock)|cannot lock|internal server))/i;

/** The one place that tells a refusal from an outage. */
export function failure(what: string, stderr: string): Error {
  const cause = `git could not ${what}: ${oneLine(stderr, 600)}`;
  if (NO_ACCESS.test(stderr)) return new UserError({ cause, fix: 'Check that you can push there without a prompt.' });
  if (REJECTED.test(stderr)) return new UserError({ cause, fix: "Check the repository's rules and your permissions." });
  return new TryLater(cause);
}

function loginEnv(git: Git, { origin, user, password }: WebLogin): Record<string, string> {
  const certificates = certificateFile(git.env);
  const setting = (name: string, value: string): Setting => [`http.${origin}/.${name}`, value];
  return asVariables(git.env, [
    // The empty value drops a header that a CI checkout has left: servers refuse two.
    setting('extraHeader', ''),
    setting('extraHeader', `Authorization: Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`),
    ...(certificates ? [setting('sslCAInfo', certificates)] : []),
  ]);
}

/** The branches of one remote. Every verb is safe to repeat, and to run beside another run's. */
export class GitRemote {
  constructor(
    private readonly git: Git,
    private readonly name: string,
    private readonly login: WebLogin | null = null,
  ) {}

  private attempt(args: string[]) {
    const settings = [`remote.${this.name}.mirror=false`, 'lfs.locksverify=false', 'lfs.allowincompletepush=false'];
    return this.git.with({ config: settings }).attempt(args, { env: this.login ? loginEnv(this.git, this.login) : {} });
  }

  private async run(what: string, args: string[]): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args);
    if (!ok) throw failure(`${what} ${this.name}`, stderr);
    return stdout;
  }

  /** No pre-push hook runs, so what Git LFS's would send is sent here, before anything points at it. */
  private async sendLargeFiles(commit: string): Promise<void> {
    const usesLfs = await this.git.ask(['grep', '-lE', '^[^#]*filter=lfs', commit, '--', ':(top)*.gitattributes']);
    if (usesLfs) await this.run('send LFS files to', ['lfs', 'push', this.name, commit]);
  }

  async checkPush(): Promise<void> {
    await this.run('push to', [...PUSH, '--dry-run', '--', this.name, ':refs/heads/autoresearch-access-check']);
  }

  async tip(branch: string): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const lines = (await this.run('read', ['ls-remote', '--heads', '--', this.name, ref])).split('\n');
    return lines.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0] ?? null;
  }

  async defaultBranch(): Promise<string | null> {
    const head = await this.run('read', ['ls-remote', '--symref', '--', this.name, 'HEAD']);
    return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(head)?.[1] ?? null;
  }

  /** By commit, so that no ref is written and there is no lock to fight over. */
  async bring(commit: string): Promise<string> {
    await this.run('fetch from', [...FETCH, '--', this.name, commit]);
    return commit;
  }

  async fetch(branch: string): Promise<string | null> {
    const tip = await this.tip(branch);
    return tip && this.bring(tip);
  }

  /** Moves the branch to `commit`, but only from nothing or from one of `replaces`. Any other tip is fetched. */
  async push(branch: string, commit: string, replaces: string[]): Promise<Pushed> {
    const tip = await this.move(branch, commit, (found) => found === null || replaces.includes(found));
    return tip === null || tip === commit ? { kind: 'pushed' } : { kind: 'foreign', commit: await this.bring(tip) };
  }

  /** Like `push`, but it brings back no branch that has been deleted. Gives whether the branch is at `commit`. */
  async replace(branch: string, commit: string, replaces: string[]): Promise<boolean> {
    return (await this.move(branch, commit, (found) => found !== null && replaces.includes(found))) === commit;
  }

  /** Gerrit's way to propose a commit. One that it has already is no failure. */
  async pushForReview(target: string, commit: string): Promise<void> {
    await this.sendLargeFiles(commit);
    const { ok, stderr } = await this.attempt([...PUSH, '--', this.name, `${commit}:refs/for/${target}`]);
    if (!ok && !stderr.includes('(no new changes)')) throw failure(`push to ${this.name}`, stderr);
  }

  /** Leaves a branch that is no longer at `commit`. */
  async delete(branch: string, commit: string): Promise<void> {
    await this.move(branch, null, (found) => found === commit);
  }

  /** Gives the tip that the branch is left with. */
  private async move(branch: string, to: string | null, mayReplace: (tip: string | null) => boolean) {
    const ref = `refs/heads/${branch}`;
    const before = await this.tip(branch);
    if (before === to || !mayReplace(before)) return before;
    if (to) await this.sendLargeFiles(to);
    const lease = `--force-with-lease=${ref}:${before ?? ''}`;
    const { ok, stderr } = await this.attempt([...PUSH, lease, '--', this.name, `${to ?? ''}:${ref}`]);
    if (ok) return to;
    // The reply may have been lost, or somebody may have pushed in between.
    const after = await this.tip(branch);
    if (after === to || !mayReplace(after)) return after;
    throw failure(`push to ${this.name}`, stderr);
  }
}
