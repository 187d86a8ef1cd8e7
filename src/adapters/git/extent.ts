import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../../system/files.js';
import type { Lender } from './lender.js';

const linesOf = (path: string) => (readIfPresent(path) ?? '').split('\n').filter((line) => /^[^#]/.test(line));

/** A repository's shared git directory, all its worktrees, and its objects with those that it borrows. */
export function partsOf({ gitDir, objects }: Pick<Lender, 'gitDir' | 'objects'>) {
  const common = resolve(gitDir, linesOf(join(gitDir, 'commondir'))[0] ?? '.');
  const records = join(common, 'worktrees');
  const linked = (existsSync(records) ? readdirSync(records) : []).flatMap((name) =>
    linesOf(join(records, name, 'gitdir')).map((file) => dirname(resolve(records, name, file))),
  );
  // For a submodule, this is the checkout around it.
  const main = /^(.+?)\/\.git(\/|$)/.exec(common)?.[1] ?? common;
  const borrowed = linesOf(join(objects, 'info/alternates')).map((path) => resolve(objects, path));
  return { common, worktrees: [main, ...linked], stores: [objects, ...borrowed] };
}

/** Every folder that is part of a repository. */
export function extentOf(lender: Pick<Lender, 'gitDir' | 'objects' | 'hooksDir'>): string[] {
  const { common, worktrees, stores } = partsOf(lender);
  return [common, ...worktrees, ...stores, ...(lender.hooksDir.startsWith('/dev/') ? [] : [lender.hooksDir])];
}
