// Decides whether an issue gets a new run, and what that takes from the last. `start` and a batch both ask here.
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { branchInUse, holderOf } from '../adapters/git/branches.js';
import type { Forge, FoundChange } from '../adapters/platforms/common/forge.js';
import { loadSettings } from '../config/load.js';
import { ownVersionsOf } from '../domain/delivery/delivery.js';
import type { Issue } from '../domain/issue/issue.js';
import { type IssueRequest, settingsAfter } from '../domain/loop/request.js';
import { decideIssueStart, type Facts, type Standing } from '../domain/loop/standing.js';
import { issueBranch } from '../domain/loop/view.js';
import { isHosted, type UsersOutset } from '../domain/run/request.js';
import { foldersOf, type Settings } from '../domain/run/settings.js';
import { Blocked, UserError } from '../domain/text/problems.js';
import type { Home } from '../system/home.js';
import { factsAbout, textOf } from './facts.js';
import { type FollowUp, followUp, requireLandable, requireRevisable } from './follow-up.js';
import { untilSwept } from './launch.js';
import { type Recalled, recall } from './recall.js';
import type { RunRecord } from './records.js';

export interface IssueStart extends FollowUp {
  id: string;
  issue: Issue;
  forge: Forge | null;
  settings: Settings;
}

/** The parts of a request that depend on the issue's last run. */
type Inherited = Pick<IssueRequest, 'settings' | 'resume' | 'pushedBefore'> & Partial<IssueRequest>;

export type Resolution =
  | { kind: 'attach' | 'report'; record: RunRecord }
  | { kind: 'closed' }
  | {
      kind: 'start';
      inherited: Inherited;
      target: Pick<UsersOutset, 'branch' | 'commit'> | null;
      lastHost: string | null;
    };

function requireFollowable({ record: { view }, elsewhere }: Recalled, { issue, mode }: IssueStart): void {
  const abort = `autoresearch abort ${view.run}`;
  const open = `A run of issue ${issue.id} is still open`;
  if (elsewhere === 'repository')
    throw new Blocked({
      cause: `${open} for another repository that was at this path.`,
      fix: `Stop it first: ${abort}`,
    });
  if (elsewhere === 'home')
    throw new Blocked({
      cause: `${open} under another AUTORESEARCH_HOME.`,
      fix: `Follow it there, or stop it: ${abort}`,
    });
  if (mode === 'revise')
    throw new UserError({ cause: `${open}.`, fix: `Tell its agents now: autoresearch steer ${issue.id} "…"` });
  if (mode === 'land' && !(view.kind === 'issue' && view.isLanding))
    throw new Blocked({ cause: `${open}.`, fix: 'Merge it once it has completed.' });
  if (mode === 'again')
    throw new UserError({ cause: `${open}.`, fix: `Leave out --again to follow it, or stop it first: ${abort}` });
}

/** Describes a change or a branch for the issue that no known run has made, if there is one. */
async function strayWork(
  { git, forge, settings, issue }: IssueStart,
  last: Standing | null,
  found: FoundChange | null,
) {
  const { change, pushed = [] } = last?.carry?.delivery ?? {};
  if (found && found.state !== 'merged' && found.id !== change?.id && !pushed.includes(found.head))
    return `${found.state === 'open' ? 'an open change' : 'a change that a person closed'}, ${found.url}`;
  if (last) return null;
  const branch = issueBranch(settings, issue.id);
  for (const tip of [await git.commitOf(`refs/heads/${branch}`), await forge?.fetch(branch)]) {
    if (tip && tip !== found?.head && !(await git.isAncestor(tip, 'HEAD'))) return `a branch, ${branch}`;
  }
  return null;
}

function inheritedFrom(
  { git, settings }: IssueStart,
  { carry, choices, tip }: Standing,
  { isReopened }: Facts,
  goesOn: boolean,
) {
  const flags = { agents: choices.agents };
  const projectDir = join(git.dir, foldersOf(settings).config);
  const agents = () => loadSettings({ projectDir, flags, env: git.env }).agents;
  const again = carry && isReopened ? { ...carry, best: { ...carry.best, review: null } } : carry;
  return { settings: settingsAfter(choices, settings, agents), resume: goesOn ? { carry: again, tip } : null };
}

export async function resolveStart(home: Home, client: Client, asked: IssueStart): Promise<Resolution> {
  const { git, id, issue, source, forge, settings, mode } = asked;
  const [branch, folder] = [issueBranch(settings, issue.id), foldersOf(settings).project];
  const [recalled, holder, found = null] = await Promise.all([
    recall(home, client, { git, folder, id, issue: issue.id, source: source.kind }),
    holderOf(git, branch),
    forge?.find?.(branch),
  ]);
  if (recalled?.record.open || recalled?.elsewhere) {
    requireFollowable(recalled, asked);
    return { kind: 'attach', record: recalled.record };
  }
  if (recalled) await untilSwept(home, recalled.record);
  const standing = recalled?.standing ?? null;
  const facts = standing && mode !== 'again' ? await factsAbout(git, folder, standing, issue, forge) : null;
  const last = standing && textOf(git, standing, issue) !== 'another' ? standing : null;
  if (mode === 'revise') requireRevisable(issue, last);
  if (mode === 'land') requireLandable(issue.id, last, facts);
  const decision = decideIssueStart({
    issue: issue.id,
    mode,
    last: standing && facts && { view: standing.view, facts },
    stray: mode === 'again' ? null : await strayWork(asked, standing, found),
    awaitsClosing: isHosted(source) && issue.state === 'open',
    wantsMore: asked.forget || (source.hasForge && settings.mergeIsExplicit && settings.merge !== 'never'),
  });
  if (recalled && standing && decision.kind === 'report')
    return {
      kind: 'report',
      record: { ...recalled.record, view: { ...standing.view, merged: facts?.change === 'merged' } },
    };
  // A local issue's result block closes it, and may be out of date.
  const isClosedByUs = !isHosted(source) && (mode === 'again' || standing?.view.status === 'completed');
  const isAskedFor = mode === 'revise' || mode === 'land';
  if (issue.state === 'closed' && !isClosedByUs && !isAskedFor) return { kind: 'closed' };
  if (decision.kind === 'ask') throw new Blocked(decision);
  if (holder) throw new UserError(branchInUse(branch, holder));
  const goesOn = decision.kind === 'go-on';
  const delivery = standing?.carry?.delivery;
  // A version that was built on a person's commit is not ours to throw away, unless it has landed.
  const pushed = delivery && (goesOn || !delivery.pinned) ? ownVersionsOf(delivery) : [];
  const usual: Inherited = {
    settings,
    resume: goesOn ? { carry: null } : null,
    ...(standing && facts && facts.text !== 'another' && inheritedFrom(asked, standing, facts, goesOn)),
    pushedBefore: [...pushed, ...(found?.state === 'merged' ? [found.head] : [])],
    knownChange: found?.id ?? null,
    lastKey: standing?.view.key,
    ...(issue.state === 'closed' && { isPastClosing: true }),
  };
  const { request, target = null } = (last && (await followUp(asked, last, usual))) ?? {};
  const inherited = { ...usual, ...request };
  return {
    kind: 'start',
    inherited,
    target,
    lastHost: inherited.resume?.carry && standing ? standing.view.host : null,
  };
}
