import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../system/digest.js';
import { createOnce, readIfPresent } from '../../system/files.js';
import { makeWritable, removeAll } from '../../system/remove.js';
import type { Identity } from './commits.js';
import { changedFiles, type FileChange } from './diffs.js';
import { entriesOf, type Git } from './git.js';
import { copyIndex, postdate, untilIndexTime } from './index-time.js';
import { isFilter, type Lender, readLender, type Setting } from './lender.js';
import { LFS, PLAIN_FILES, writePlayground } from './own-repository.js';
import { lendStandIn, standInFor, type Veil, veiledLender } from './stand-in.js';
import { holderOfCommit, type Submodule, submodulesAt } from './submodules.js';

export interface CheckoutPlan {
  dir: string;
  /** Our own index of it, and what else we keep about it. No job is pointed here. */
  stateDir: string;
  /** git in the repository that has the objects. */
  source: Git;
  lender: Lender;
  identity: Identity;
  /** Ignore rules, beyond those in the tree. */
  excludesFile: string;
  /** Where submodules that the user has not fetched are fetched to. */
  storesDir: string;
  settings?: Setting[];
  /** Files that neither it nor its `.git` may have. */
  veil?: Veil | null;
}

export interface ResetOptions {
  /** The branch and the commit that its `.git` has checked out. By default none, and the commit that it holds. */
  branch?: string | null;
  head?: string;
  /** Part of the reset. It is told what has changed, or null where that is unknown, as after one that was cut short. */
  afterwards?(changes: FileChange[] | null): Promise<void>;
}

/** A submodule that was left as it was, since its commit is not to be had. */
export type Missing = Submodule & { why: string };

export const isAttributes = ({ path }: { path: string }) => /(^|\/)\.gitattributes$/.test(path);
const innerStateDir = (stateDir: string, path: string) => join(stateDir, digest(path));
const commitFile = (stateDir: string) => join(stateDir, 'commit');
const untouchedFile = (stateDir: string) => join(stateDir, 'untouched');
/** Beside the folder, since a checkout that is kept after its run has no state. */
const veiledFile = (dir: string) => `${dir}.veiled`;
const sparing = (patterns: string[]) => patterns.flatMap((pattern) => ['-e', pattern]);

/**
 * A folder that holds a commit. Jobs get a `.git` in it to do with as they please. We work on its files from
 * outside: with the lender's objects and filters, and an index of our own.
 */
export class Checkout {
  readonly dir: string;
  readonly index: string;
  readonly git: Git;
  readonly ignoresCase: boolean;
  private readonly settings: Setting[];

  constructor(readonly plan: CheckoutPlan) {
    const { dir, stateDir } = plan;
    this.dir = dir;
    this.index = join(stateDir, 'index');
    mkdirSync(join(stateDir, 'scratch'), { recursive: true });
    this.ignoresCase = existsSync(join(stateDir, 'SCRATCH'));
    const attributes = join(stateDir, 'attributes');
    createOnce(attributes, plan.lender.globalFilters);
    this.settings = [
      ['core.ignoreCase', String(this.ignoresCase)],
      ['core.attributesFile', attributes],
      ...(plan.settings ?? []),
    ];
    const config = [...PLAIN_FILES, ...plan.lender.settings.filter(isFilter), ...LFS, ...this.settings].map((setting) =>
      setting.join('='),
    );
    this.git = plan.source.with({
      dir,
      config: [...config, `core.excludesFile=${plan.excludesFile}`, 'attr.tree='],
      place: {
        GIT_DIR: plan.lender.gitDir,
        GIT_WORK_TREE: dir,
        GIT_INDEX_FILE: this.index,
        GIT_LFS_SKIP_SMUDGE: '0',
        GIT_ATTR_NOSYSTEM: '1',
      },
    });
  }

  /** The commit that it was last brought to. */
  get commit(): string | null {
    return readIfPresent(commitFile(this.plan.stateDir));
  }

  /** The same for its submodule at `path`. */
  commitAt(path: string): string | null {
    return readIfPresent(commitFile(innerStateDir(this.plan.stateDir, path)));
  }

  /** No job has run in it since it was reset. */
  get isUntouched(): boolean {
    return existsSync(untouchedFile(this.plan.stateDir));
  }

  /** The commit whose files it holds for `commit`: that one, or its stand-in. */
  async shown(commit: string): Promise<string> {
    const { source, veil } = this.plan;
    return veil && existsSync(veiledFile(this.dir)) ? standInFor(source, veil, commit) : commit;
  }

  /** Must be awaited before a job starts in it. */
  async handOver(): Promise<void> {
    rmSync(untouchedFile(this.plan.stateDir), { force: true });
    await untilIndexTime(this.index);
  }

  /** A job may have removed the folder, or put a link in its place. */
  ensureFolder(): void {
    if (lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory()) return;
    rmSync(this.dir, { force: true });
    mkdirSync(this.dir, { recursive: true });
  }

  /** Makes it hold exactly `commit`, plus its ignored files. No job may be running in it. */
  async reset(commit: string, { branch = null, head = commit, afterwards }: ResetOptions = {}): Promise<Missing[]> {
    const { veil } = this.plan;
    if (veil) writeFileSync(veiledFile(this.dir), '');
    const shown = await this.shown(commit);
    const [before, wanted] = [this.commit, JSON.stringify([shown === commit ? commit : [commit, shown], branch, head])];
    if (readIfPresent(untouchedFile(this.plan.stateDir)) === wanted) return [];
    await this.handOver();
    for (const stale of [commitFile(this.plan.stateDir), `${this.index}.lock`]) rmSync(stale, { force: true });
    this.ensureFolder();
    const clean = readdirSync(this.dir).length > 0 ? [['clean', '-ffdq']] : [];
    const fill = () => this.runEvenIfReadOnly(['read-tree', '--reset', '-u', shown], ...clean);
    const began = Date.now();
    const [changes] = await Promise.all([
      before === commit ? [] : before === null ? null : changedFiles(this.plan.source, before, commit),
      fill(),
    ]);
    // New attributes change how files are written that have not changed themselves.
    if (changes?.some(isAttributes)) await removeAll(this.index).then(fill);
    postdate(this.index, before === null ? Date.now() - began : 0);
    const submodules = existsSync(join(this.dir, '.gitmodules')) ? await submodulesAt(this.plan.source, shown) : [];
    const missing: Missing[] = [];
    for (const submodule of submodules.filter(({ isWanted }) => isWanted))
      missing.push(...(await this.fillSubmodule(submodule)));
    await this.renewRepository(head, branch, submodules, veil);
    await afterwards?.(changes);
    writeFileSync(commitFile(this.plan.stateDir), commit);
    if (missing.length === 0) writeFileSync(untouchedFile(this.plan.stateDir), wanted);
    return missing;
  }

  /** With a veil, its `.git` has the stand-in for `head`, and nothing else. */
  private async renewRepository(head: string, branch: string | null, submodules: Submodule[], veil?: Veil | null) {
    const { source, identity, excludesFile } = this.plan;
    const lender = veil ? veiledLender(this.plan.lender, veil) : this.plan.lender;
    const commit = veil ? await standInFor(source, veil, head) : head;
    const urls = submodules.map(({ name, url }): Setting => [`submodule.${name}.url`, url]);
    const ignores = readIfPresent(excludesFile) ?? '';
    const gitDir = join(this.dir, '.git');
    await removeAll(gitDir);
    writePlayground(gitDir, { lender, identity, ignores, commit, branch, settings: [...this.settings, ...urls] });
    copyIndex(this.index, join(gitDir, 'index'));
    if (veil) await lendStandIn(source, this.plan.lender, veil, head, gitDir);
  }

  /** Until the next reset, its `.git` has only the stand-in for its commit. The files stay as they are. */
  async veilRepository(veil: Veil): Promise<void> {
    const commit = this.commit ?? '';
    await this.renewRepository(commit, null, [], veil);
    const env = { GIT_INDEX_FILE: join(this.dir, '.git/index') };
    await this.git.run(['read-tree', '--reset', await standInFor(this.plan.source, veil, commit)], { env });
  }

  private async fillSubmodule(submodule: Submodule): Promise<Missing[]> {
    const inner = await this.submodule(submodule);
    if (typeof inner === 'string') return [{ ...submodule, why: inner }];
    // Jobs get it together with the outer checkout, so it never counts as untouched.
    await inner.handOver();
    return inner.reset(submodule.commit).finally(() => inner.handOver());
  }

  /** The checkout of one of its submodules, or why there can be none. */
  async submodule(submodule: Submodule): Promise<Checkout | string> {
    const { plan } = this;
    const source = await holderOfCommit(plan, submodule);
    if (typeof source === 'string') return source;
    return new Checkout({
      ...plan,
      dir: join(this.dir, submodule.path),
      stateDir: innerStateDir(plan.stateDir, submodule.path),
      source,
      veil: null,
      lender: await readLender(source),
      settings: Object.entries({
        'remote.origin.url': submodule.url,
        'remote.origin.fetch': '+refs/heads/*:refs/remotes/origin/*',
      }),
    });
  }

  /** Puts the files of `commit` in it, as staged edits. */
  async stage(commit: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', '-u', await this.shown(commit)], {
      env: { GIT_INDEX_FILE: join(this.dir, '.git/index') },
    });
  }

  /** The ignored files, with a folder that is ignored whole as one entry. */
  async ignored(): Promise<string[]> {
    const listed = await this.git.run(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    return entriesOf(listed).map((entry) => entry.replace(/\/$/, ''));
  }

  /** Whether it holds any file that is neither tracked nor in the `caches`. */
  async hasOutput(caches: string[]): Promise<boolean> {
    return (await this.git.run(['clean', '-ffdxn', ...sparing(caches)])) !== '';
  }

  removeOutput(caches: string[]): Promise<void> {
    return this.runEvenIfReadOnly(['clean', '-ffdxq', ...sparing(caches)]);
  }

  private async runEvenIfReadOnly(...commands: string[][]): Promise<void> {
    await this.git.runAll(...commands).catch(async () => {
      await makeWritable(this.dir);
      await this.git.runAll(...commands);
    });
  }
}
