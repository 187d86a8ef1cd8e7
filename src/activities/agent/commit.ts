import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../adapters/git/checkout.js';
import { commitTree } from '../../adapters/git/commits.js';
import { unshelve } from '../../adapters/git/shelved.js';
import { type LeftOut, type Rules, snapshot } from '../../adapters/git/snapshot.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import type { Attempt } from '../../domain/run/call.js';
import { oneLine } from '../../domain/text/text.js';
import { leaksIn, withoutLeaks } from '../evidence/leaks.js';
import { checkoutAt, projectIn, type RunContext, workspaceOf } from '../run/context.js';
import { writeExcludes } from '../workspace/checkouts.js';
import { commitOnto } from '../workspace/commits.js';
import { keptRef, moveRunBranch } from '../workspace/prepare.js';
import { rulesFor } from './noise.js';

export interface Committed extends Snapshot {
  /** The first of the paths that differ from the starting commit. Empty when nothing does. */
  changed: string[];
  /** Paths that the agent changed, and that were put back. */
  undone: string[];
  /** Edits to protected files, which were put back and kept aside. */
  withheld: Withheld[];
  /** Files that git could not add, each with why. */
  leftOut: string[];
  /** Files that the agent wrote where hidden ones belong. They are not in the commit. */
  intruding: string[];
}

const MOST_PATHS = 20;
const MOST_WITHHELD = 50;

/** The next call starts from a clean checkout, so it gets a copy of each such file that can be read. */
function setAside({ folder }: RunContext, files: LeftOut[]): string[] {
  return files.map(({ path, why }) => {
    const [line, copy] = [oneLine(`${path}: ${why}`, 400), join(folder.leftOut, path)];
    try {
      cpSync(join(folder.work, path), copy);
      return `${line} (a copy is in ${copy})`;
    } catch {
      return line;
    }
  });
}

/** An implementer whose files show nothing may have left its work on another branch, or in the stash. */
async function takeWork(checkout: Checkout, { from, role }: Attempt, rules: Rules) {
  const taken = await snapshot(checkout, from, rules);
  const isBlank = taken.changed.length + taken.undone.length + taken.leftOut.length === 0;
  return isBlank && role === 'implement' && (await unshelve(checkout, from)) ? snapshot(checkout, from, rules) : taken;
}

/** Commits what an agent left in its checkout. Repeating it gives the same commit. */
export async function commitAgentWork(
  context: RunContext,
  attempt: Attempt,
  work: {
    /** What a secret must be new against. By default, the commit that the call began with. */
    base?: string;
    message: string;
    at: number;
    isProtected: Rules['isUndone'];
    /** The commit is only kept under the run's refs. */
    leavesBranch?: boolean;
    isKept?(path: string): boolean;
  },
): Promise<Committed> {
  const { folder, repository: git } = context;
  const { branch, identity } = workspaceOf(context);
  writeExcludes(context, projectIn(context, folder.work));
  const rules = { ...(await rulesFor(context, attempt)), isUndone: work.isProtected };
  const {
    tree,
    changed,
    undone: edits,
    leftOut,
    intruding,
  } = await takeWork(checkoutAt(context, folder.work), attempt, rules);
  const kept = edits.filter(({ path }) => work.isKept?.(path)).slice(0, MOST_WITHHELD);
  const dropped = edits.flatMap((edit) => (kept.includes(edit) ? [] : edit.path));
  const paths = {
    changed: changed.slice(0, MOST_PATHS),
    undone: dropped.slice(0, MOST_PATHS),
    intruding: intruding.slice(0, MOST_PATHS),
    leftOut: setAside(context, leftOut.slice(0, MOST_PATHS)),
  };
  if (changed.length + kept.length === 0) return { commit: attempt.from, tree, ...paths, withheld: [] };
  const details = { message: context.redact(work.message), by: identity, at: work.at };
  const { base = attempt.from } = work;
  const commit = await commitTree(git, { ...details, tree, parents: await withoutLeaks(context, base, attempt.from) });
  const keptEdits = kept.map(({ path, after }) => ({ path, ...after }));
  const aside = kept.length > 0 && (await commitOnto(context, commit, keptEdits, details));
  const refs = { [keptRef(context, attempt.step)]: aside ? aside.commit : commit };
  if (work.leavesBranch || (await leaksIn(context, base, commit)).length > 0) await git.setRefs(refs);
  else await moveRunBranch(context, branch, commit, refs);
  const withheld = aside
    ? kept.map(({ path, after }) => ({ path, commit: aside.commit, hash: after?.id ?? null }))
    : [];
  return { commit, tree, ...paths, withheld };
}
