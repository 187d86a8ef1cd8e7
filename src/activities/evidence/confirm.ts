import { type Gates, gatesNeededFor, isTestGate } from '../../domain/evidence/gate.js';
import {
  failuresOf,
  hasTimedOut,
  isWholeGate,
  nameOf,
  type Outcome,
  outcomeNamed,
  reconciled,
} from '../../domain/evidence/outcome.js';
import type { RunContext } from '../run/context.js';
import { keepApart } from '../workspace/turns.js';
import { type Tried, type Try, tryGates } from './one-try.js';

export interface Doubting {
  /** Whether it holds a failure that would count against someone, and so must be seen twice. */
  isSurprising(outcome: Outcome): boolean;
  /** Whether collecting its results may be what made it red. */
  mayBeDisturbed(outcome: Outcome): boolean;
}

/** Runs surprising gates again before they are believed: alone, and then with nothing collected. */
export async function confirmed(context: RunContext, first: Try, { outcomes, hadCompany }: Tried, doubting: Doubting) {
  const retry = async (suffix: string, suspects: Outcome[], collects: boolean) => {
    if (suspects.length === 0) return [];
    const gates: Gates = gatesNeededFor(
      first.gates,
      suspects.map(({ name }) => name),
    );
    const { step, commit, deadlineMs } = first;
    const tried = await tryGates(context, {
      step: `${step}-${suffix}`,
      commit,
      gates,
      collects,
      deadlineMs,
      isAlone: true,
    });
    return tried.isSetUp ? tried.outcomes.filter((outcome) => outcomeNamed(suspects, outcome.name)) : [];
  };
  const again = await retry('again', outcomes.filter(doubting.isSurprising), first.collects);
  const twice = outcomes.map((outcome) => {
    const second = outcomeNamed(again, outcome.name);
    // A linter may have met a file that a running test had made, so only its verdict when alone counts.
    if (second && first.inBackground?.includes(outcome.command)) return second;
    if (!second) return outcome;
    const both = reconciled(outcome, second);
    if (!hadCompany || failuresOf(second).length >= failuresOf(outcome).length) return both;
    keepApart(context);
    // Outside a batch, the other run may well be another project's.
    return context.request.batch ? { ...both, flaky: [] } : both;
  });
  const suspects = twice.filter(
    (outcome) =>
      first.collects &&
      isTestGate(outcome.name, outcome.command) &&
      outcome.exitCode !== 0 &&
      !hasTimedOut(outcome) &&
      doubting.isSurprising(outcome) &&
      doubting.mayBeDisturbed(outcome),
  );
  const plain = await retry('plain', suspects, false);
  return twice.map((outcome): Outcome => {
    const third = outcomeNamed(plain, outcome.name);
    if (!third || failuresOf(third).length > 0) return outcome;
    const recovered = failuresOf(outcome).flatMap((test) => (isWholeGate(test) ? [] : nameOf(test, outcome)));
    return { ...third, flaky: [...outcome.flaky, ...recovered], ...(third.tests ? {} : { isUncollected: true }) };
  });
}

/** Where the checkout could not be set up, nothing is run again. */
export async function runAndConfirm(context: RunContext, first: Try, doubting: Doubting) {
  const tried = await tryGates(context, first);
  const { isSetUp } = tried;
  return { isSetUp, outcomes: isSetUp ? await confirmed(context, first, tried, doubting) : tried.outcomes };
}
