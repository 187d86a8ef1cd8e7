// What a run leaves for the next.
import type { Carry, IssueRequest } from '../loop/request.js';
import { editionOf } from '../loop/stack.js';
import type { IssueView } from '../loop/view.js';
import { addSpend, NO_SPEND, type Spend } from '../run/spend.js';
import { type RunState, workOf } from './run.js';
import { unjudgedIn, type Work } from './work.js';

/** By this run and those that it goes on from. */
export function totalSpend({ view }: RunState<IssueView, Work>, { resume }: IssueRequest): Spend {
  return addSpend(resume?.carry?.spend ?? NO_SPEND, view);
}

export function carryOf(state: RunState<IssueView, Work>, request: IssueRequest): Carry {
  const work = workOf(state);
  const { base, round, gates, todo, plannedUi, digest, challenged, issueHash, delivery, account } = work;
  const { decisions, subject, question, revision, stack } = work;
  const [best, last] = [work.best ?? work.head, request.resume?.carry];
  const isSameTask = last?.issueHash === issueHash && last.guidance.length === state.guidance.length;
  const isOnlyLanded = request.landsOn && isSameTask && !work.isPersons;
  const isSameEdition = isOnlyLanded || last?.best.tree === best.tree;
  return {
    ...{ base, round, gates, todo, plannedUi, digest, challenged, issueHash, delivery, account },
    ...{ decisions, subject, question, revision, stack, best },
    edition: (isSameEdition && editionOf(last)) || best.tree,
    guidance: state.guidance,
    unjudged: work.shelved ?? unjudgedIn(work),
    spend: totalSpend(state, request),
    folder: request.settings.folders?.work,
    merge: request.settings.mergeIsExplicit ? request.settings.merge : null,
  };
}
