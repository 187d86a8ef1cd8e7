// What a repository remembers of an issue, and what a start makes of that.

import type { Issue } from '../issue/issue.js';
import type { Source } from '../run/request.js';
import type { StartMode } from '../run/start.js';
import type { Problem } from '../text/problems.js';
import { asSentence, oneLine } from '../text/text.js';
import type { Carry, Choices, Heard } from './request.js';
import type { IssueView, Whereabouts } from './view.js';

export const STANDING_FORMAT = 1;

/** How an issue's last run stands. It is a claim, which is checked before anything is done on its word. */
export interface Standing {
  format: number;
  view: IssueView;
  carry: Carry | null;
  choices: Choices;
  /** ISO 8601. */
  startedAt: string;
  endedAt: string | null;
  // The rest is null where only history told of the run.
  source: Source | null;
  /** A digest of `wordingOf` the issue. */
  hash: string | null;
  /** The first of the issue's criteria, by which an edited issue is told from another. */
  criteria?: string[];
  /** The issue's labels, and digests of its comments, as the run last read them. */
  labels?: string[];
  comments?: string[];
  heard?: Heard;
  /** The key of the batch that started the run. */
  batchKey?: string;
  /** The local branch that the work began from. */
  target: string | null;
  /** Where the run left its branch. */
  tip: string | null;
  /** The name of the worktree whose issue file got the result; empty for the main one. */
  worktree: string | null;
  /** A file that exists while the run is open, for a command with another home. */
  path: string | null;
}

const COMMENT_HEADING = /^## Comment by .*$/m;

/** The comments that are part of an issue's text. */
export const commentsIn = ({ body }: Issue) => body.split(COMMENT_HEADING).slice(1);

const unticked = (text: string) => text.replace(/\[[xX]\]/g, '[ ]');

/** Front matter and indentation are not in an issue's words. With no flows this is empty, so stored digests hold. */
const flowsOf = ({ flows }: Issue) => (flows ? [JSON.stringify(flows)] : []);

/** What an issue asks for. White space, a ticked box, or a comment that adds no criterion or flow, changes nothing. */
export function wordingOf(issue: Issue): string {
  const { title, body, criteria } = issue;
  const [own = ''] = body.split(COMMENT_HEADING);
  return JSON.stringify([title, oneLine(unticked(own)), criteria.map(({ text }) => text), ...flowsOf(issue)]);
}

/** What a review answers: a ticked box changes nothing, and any comment that counts does. */
export function taskOf(issue: Issue): string[] {
  return [issue.title, unticked(issue.body), ...flowsOf(issue)];
}

/** What checking a standing has found. */
export interface Facts {
  /** `another` is a new issue under the old number. */
  text: 'same' | 'edited' | 'another';
  isReopened: boolean;
  /** Null where the run has left no work. */
  change: Whereabouts | null;
  /** What a person has done to the branch since: added commits, or replaced the run's. */
  branch: 'same' | 'extended' | 'rewritten';
  /** Its prerequisites that have been revised or redone since its work was built on theirs. */
  stale: string[];
  /** Where it is stale: those that are unfinished, or stale themselves. */
  unready: string[];
}

/** `now` has the issue's digest, that under its old title, and its title as a view has it. */
export function compareText(standing: Standing, issue: Issue, now: { hash: string; retitled: string; title: string }) {
  const { view, carry, hash } = standing;
  if (hash === now.hash || (hash === null && view.title === now.title)) return 'same';
  const known = standing.criteria ?? carry?.best.review?.criteria.map(({ text }) => text) ?? [];
  const isRelated =
    view.title === now.title ||
    hash === now.retitled ||
    issue.lastRun === encodeURI(view.key) ||
    issue.criteria.some(({ text }) => known.includes(text));
  // A tracker never uses a number twice.
  return isRelated || issue.url !== null ? 'edited' : 'another';
}

export function isReopened({ view, source, worktree }: Standing, issue: Issue, here: string): boolean {
  if (view.status !== 'completed' || issue.state !== 'open') return false;
  if (source && (!source.hasForge || source.localIssues))
    return worktree === here && !view.notes.some((note) => note.startsWith('Could not tell the issue'));
  return view.merged || issue.reopened === true;
}

function whyGone({ changeUrl, branch }: IssueView): string {
  return changeUrl ? `a person closed ${changeUrl}` : `the branch ${branch} was deleted, and not merged`;
}

/** Why a run's `completed` no longer holds, if so. */
export function whyNotCompleted(view: IssueView, { text, isReopened, change, branch, stale }: Facts): string | null {
  if (change === 'gone') return `its change is gone: ${whyGone(view)}`;
  if (stale.length > 0)
    return `it is stale: it is built on work of issue ${stale.join(', ')} that has since changed, or is no longer wanted`;
  if (text !== 'same') return 'the issue has changed since it was judged';
  if (isReopened) return 'the issue has been reopened';
  return branch === 'rewritten' ? `${view.branch} no longer holds what was judged` : null;
}

export interface Situation {
  issue: string;
  mode: StartMode | 'batch' | 'revise' | 'land';
  last: { view: IssueView; facts: Facts } | null;
  /** A branch or a change for the issue that no known run accounts for, in words. */
  stray: string | null;
  /** A flag, such as `--merge`, asks for more than the last run did. */
  wantsMore: boolean;
  /** The issue is open on its tracker, where only a merge has a run close it. */
  awaitsClosing?: boolean;
}

export type IssueStartDecision = { kind: 'start' | 'go-on' | 'report' } | ({ kind: 'ask' } & Problem);

/** What a start does where no run of the issue is open. Only a person's `-c` or `--again` overrules a person. */
export function decideIssueStart(situation: Situation): IssueStartDecision {
  const { issue, mode, last, stray, wantsMore, awaitsClosing } = situation;
  const fix = `To go on from that work: autoresearch start -c ${issue}. To start afresh: autoresearch start ${issue} --again`;
  const ask = (cause: string, how = fix): IssueStartDecision =>
    mode === 'continue' || mode === 'revise' ? { kind: 'go-on' } : { kind: 'ask', cause, fix: how };
  if (mode === 'again') return { kind: 'start' };
  if (stray) return ask(`Issue ${issue} has ${stray}, from no run that this repository knows.`);
  if (!last) return { kind: mode === 'plain' ? 'start' : 'go-on' };
  const { view, facts } = last;
  const isOutdated = facts.isReopened || facts.text === 'edited' || mode === 'revise';
  if (mode === 'land' && facts.change === 'merged') return { kind: 'report' };
  if (facts.text === 'another' || (facts.change === 'merged' && isOutdated)) return { kind: 'start' };
  if (facts.change === 'gone') return ask(`The change for issue ${issue} is gone: ${whyGone(view)}.`);
  if (facts.unready.length > 0) {
    const cause = `Issue ${issue} is stale, and is built on ${facts.unready.join(', ')}, which must be brought up to date first.`;
    return {
      kind: 'ask',
      cause,
      fix: `To do them in order: autoresearch batch ${[...facts.unready, issue].join(' ')}`,
    };
  }
  if (mode === 'revise' || mode === 'land') return { kind: 'go-on' };
  if (view.awaitsAnswer && facts.text === 'edited') return { kind: 'go-on' };
  if (view.awaitsAnswer && mode === 'batch') return { kind: 'report' };
  if (view.status === 'completed') {
    const isExtended = facts.change === 'waiting' && (facts.branch === 'extended' || wantsMore);
    const hasMore = mode === 'continue' && (isExtended || (facts.change === 'merged' && awaitsClosing));
    return { kind: hasMore || whyNotCompleted(view, facts) ? 'go-on' : 'report' };
  }
  const [why = ''] = (view.reason ?? '').split('\n');
  return mode === 'plain' || view.declined
    ? ask(
        `The last run of issue ${issue} ended ${view.status}: ${asSentence(why)}`,
        view.awaitsAnswer && `To answer: ${view.next}`,
      )
    : { kind: 'go-on' };
}
