// Whether a change to a prompt, a skill or a text is kept.
import { meetsTarget } from './keep.js';
import type { Metric, Rubric } from './research.js';
import { splitOf } from './rubric-cases.js';
import { type Comparison, compareOn, type Group, gainOn, type MoreReadings, moreReadings } from './rubric-compare.js';
import { asksFor, type RubricRule, type Sheets } from './rubric-plan.js';
import { fewestOf, isVetoed, scoreOf, sum, type Tallies } from './rubric-readings.js';
import { rounded, weightsOf } from './rubric-score.js';

/** A change against the best version, which is the `rival`. */
export interface Contest extends Sheets {
  /** Lines added less lines removed. */
  netLines: number;
}

/** `why` reaches the agents, so it says nothing of a held-out case. `note` is for the owner alone. */
type Verdict = { kind: 'keep' | 'discard'; why: string; note?: string };
export type Decision = MoreReadings | Verdict;

/** Held-out cases that could have shown less of a gain than this part have no room for it. */
const LEAST_ROOM = 0.25;

const keep = (why: string): Decision => ({ kind: 'keep', why });
const discard = (why: string): Decision => ({ kind: 'discard', why });

function meetsScore(metric: Metric, value: number): boolean {
  return meetsTarget(metric, [{ value, pass: false, others: {} }]);
}

/** The score that the logs show must meet it, and so must that of all cases. */
export function isTargetMet({ metric, rubric }: Pick<RubricRule, 'metric' | 'rubric'>, tallies: Tallies): boolean {
  const { open, all } = splitOf(rubric);
  return [open, all].every((cases) => meetsScore(metric, scoreOf(rubric.combine, tallies, cases)));
}

/** A gain must show on the held-out cases as a whole, whichever way the cases are combined. */
function groupsOf(rubric: Rubric): Record<'open' | 'heldOut', Group> {
  const { open, heldOut } = splitOf(rubric);
  return { open: { cases: open, combine: rubric.combine }, heldOut: { cases: heldOut, combine: 'mean' } };
}

/** The best version fails only where the agents cannot look, so the open cases need not gain. */
function isLeftToHeldOut({ metric, rubric }: RubricRule, { rival }: Sheets): boolean {
  const { open, heldOut } = splitOf(rubric);
  const score = scoreOf(rubric.combine, rival, open);
  return heldOut.length > 0 && (score === 1 || meetsScore(metric, score) || isVetoed(rival, heldOut));
}

function onOpenCases(rule: RubricRule, contest: Contest, isAlone = false): Comparison {
  const { open, heldOut } = groupsOf(rule.rubric);
  const otherGain = isAlone || heldOut.cases.length === 0 ? null : gainOn(heldOut, contest);
  const mayTie = contest.netLines < 0 || isLeftToHeldOut(rule, contest);
  return compareOn(rule, contest, open, { otherGain, mayTie });
}

function isEnough({ minDelta, rubric }: RubricRule, { rival }: Sheets, gain: number): boolean {
  const best = scoreOf(rubric.combine, rival, splitOf(rubric).open);
  return gain >= rounded(minDelta.percent ? (best * minDelta.amount) / 100 : minDelta.amount);
}

function judgeGain(rule: RubricRule, contest: Contest, gain: number): Decision {
  const { rubric, simplicity } = rule;
  const { rival, netLines } = contest;
  if (!isEnough(rule, contest, gain))
    return netLines < 0 ? keep('as good, with less text') : discard('a gain of less than Min delta');
  const isTiny = gain < (scoreOf(rubric.combine, rival, splitOf(rubric).open) * simplicity.percent) / 100;
  return isTiny && netLines >= simplicity.lines
    ? discard(`a tiny gain for ${netLines} more lines`)
    : keep('a real gain');
}

/** By the open cases. Under `human_review`, a keep means that the person is asked. */
export function decideOpen(rule: RubricRule, contest: Contest): Decision {
  const { rubric, keepPolicy } = rule;
  const { open } = splitOf(rubric);
  const [veto] = open.flatMap((index) => rubric.checks.filter(({ id }) => id === contest.candidate[index]?.veto));
  if (veto) return discard(`vetoed: ${veto.text}`);
  const unread = asksFor('candidate', contest, open, 1);
  if (unread.length > 0) return moreReadings(unread);
  if (keepPolicy === 'pass_only' && !meetsScore(rule.metric, scoreOf(rubric.combine, contest.candidate, open)))
    return discard('it does not pass');
  const found = onOpenCases(rule, contest);
  if (found.kind === 'measure') return found;
  if (keepPolicy !== 'score_improvement') return keep(keepPolicy === 'pass_only' ? 'it passes' : keepPolicy);
  if (found.kind === 'gain') return judgeGain(rule, contest, found.gain);
  if (found.kind === 'level' && contest.netLines < 0) return keep('as good, with less text');
  if (found.kind !== 'loss' && isLeftToHeldOut(rule, contest)) return keep('as good on the open cases');
  return discard(found.kind === 'loss' ? 'worse than the best' : 'no real gain');
}

/** Whether the held-out cases fall short on the checks and questions on which the open cases have gained. */
function hasRoom({ rubric }: RubricRule, { rival, candidate }: Sheets): boolean {
  const { open, heldOut } = splitOf(rubric);
  if (isVetoed(rival, open)) return isVetoed(rival, heldOut);
  const items = weightsOf(rubric).map((weight, item) => {
    const mark = (tallies: Tallies, cases: number[]) =>
      sum(cases.map((index) => tallies[index]?.marks[item] ?? 0)) / cases.length;
    const gain = Math.max(0, mark(candidate, open) - mark(rival, open));
    return { gain: weight * gain, room: weight * Math.min(gain, 1 - mark(rival, heldOut)) };
  });
  return sum(items.map(({ room }) => room)) >= LEAST_ROOM * sum(items.map(({ gain }) => gain));
}

/** The open cases must then show the gain by themselves, and on more than one case where several have room. */
function withoutRoom(rule: RubricRule, contest: Contest, won: Verdict): Decision {
  const { rival, candidate } = contest;
  const found = onOpenCases(rule, contest, true);
  if (found.kind === 'measure') return found;
  if (found.kind !== 'gain') return rule.keepPolicy === 'score_improvement' ? discard('no real gain') : won;
  const { open } = splitOf(rule.rubric);
  const hasGained = (index: number, item: number) =>
    (candidate[index]?.marks[item] ?? 0) > (rival[index]?.marks[item] ?? 0);
  const items = [...weightsOf(rule.rubric).keys()].filter((item) => open.some((index) => hasGained(index, item)));
  const able = open.filter((index) => items.some((item) => (rival[index]?.marks[item] ?? 0) < 1));
  const gainers = open.filter((index) => items.some((item) => hasGained(index, item)));
  if (able.length > 1 && gainers.length < 2 && !isVetoed(rival, open))
    return discard('the gain shows on one case only');
  const note =
    'A gain was kept that the held-out cases had no room to show. Hold out a harder case to test such gains.';
  return { ...won, note };
}

/** By all cases, for a change that `decideOpen` would keep. */
export function decideAll(rule: RubricRule, contest: Contest): Decision {
  const { rubric, keepPolicy } = rule;
  const { rival, candidate, netLines } = contest;
  const { heldOut, all } = splitOf(rubric);
  const contradicted = discard('the held-out cases contradict it');
  if (heldOut.some((index) => candidate[index]?.vetoed)) return contradicted;
  const won = decideOpen(rule, contest);
  if (won.kind !== 'keep' || heldOut.length === 0) return won;

  const onOpen = onOpenCases(rule, contest).kind;
  const hasGained = onOpen === 'gain';
  const isTie = !hasGained && onOpen === 'level' && netLines < 0;
  const groups = groupsOf(rubric);
  const otherGain = hasGained ? gainOn(groups.open, contest) : null;
  const isRoomy = hasRoom(rule, contest);
  const found = compareOn(rule, contest, groups.heldOut, { otherGain, mayTie: hasGained ? !isRoomy : isTie });
  if (keepPolicy === 'pass_only' && fewestOf(candidate, all) > 0 && !isTargetMet(rule, candidate)) return contradicted;
  if (found.kind === 'measure') return found;
  if (!hasGained && keepPolicy !== 'score_improvement') return won;
  // Under `min`, the held-out cases may gain on the whole while the weakest of them falls.
  const overall = scoreOf(rubric.combine, candidate, all) - scoreOf(rubric.combine, rival, all);
  if (found.kind === 'loss' || overall < 0) return contradicted;
  if (!hasGained) {
    if (isTie) return won;
    const isReal = found.kind === 'gain' && isEnough(rule, contest, found.gain);
    return isReal ? keep('a real gain') : discard('no real gain');
  }
  if (found.kind === 'gain') return won;
  return isRoomy
    ? discard('the gain shows only on the open cases, not on those held out')
    : withoutRoom(rule, contest, won);
}
