// The UI gate in a check.
import { excusedScrolling } from '../../domain/evidence/check.js';
import { describeFlaky } from '../../domain/evidence/gate.js';
import { judgeLooks, type UiEvidence } from '../../domain/evidence/ui-verdict.js';
import { flowsToPlay } from '../../domain/ui/flow-list.js';
import { isUiOn } from '../../domain/ui/settings.js';
import type { CheckTerms } from '../../runs/check-places.js';
import type { RunContext } from '../run/context.js';
import { judgeAgainstBase, lookAtHead } from '../ui/gate.js';
import { canShowPages } from '../ui/look.js';
import type { Tell } from './gates.js';
import type { Trees } from './prepare.js';

export interface CheckedUi extends Pick<UiEvidence, 'run' | 'report'> {
  notes: string[];
}

function notesOn({ suspicions, remarks, run }: UiEvidence): string[] {
  const untried = suspicions.filter(({ kind }) => kind === 'untried').map(({ subject }) => subject);
  const dropped = suspicions.filter(({ kind }) => kind === 'dropped-flow').map(({ subject }) => subject);
  return [
    ...(untried.length > 0 && run?.passed ? [`No flow uses what is new on the page: ${untried.join(', ')}.`] : []),
    ...dropped.map((name) => `The flow ${name}, which an answer has changed or removed, still fails.`),
    ...remarks,
  ];
}

/** The checkout holds the built tree, and is moved. Null where the UI gate is off. */
export async function checkUi(
  context: RunContext,
  terms: CheckTerms,
  trees: Trees,
  tell: Tell,
): Promise<CheckedUi | null> {
  const { ui } = terms.settings;
  const flows = flowsToPlay(ui.flows, terms.issueFlows, terms.agentFlows);
  const isWanted = terms.wantsUi || flows.length > 0 || Boolean(ui.start ?? ui.static ?? ui.pages);
  if (!isUiOn(ui, isWanted || canShowPages(context, context.folder.gates))) return null;
  tell({ kind: 'doing', what: 'ui' });
  const { look: head, flaky } = await lookAtHead(context, { step: 'ui', flows });
  const looks = { head, flows, mayScroll: terms.mayScroll };
  const isUnchanged = trees.base === trees.commit;
  const evidence = isUnchanged
    ? judgeLooks({ ...looks, base: head })
    : await judgeAgainstBase(context, { step: 'ui', base: trees.base, ...looks });
  const screenshots = evidence.report.screenshots.map(({ before, ...shot }) =>
    isUnchanged ? shot : { ...shot, before },
  );
  const known = evidence.suspicions.filter(({ kind }) => kind === 'known-failure');
  const output = [
    evidence.run?.output,
    ...known.map(({ subject, detail }) => [`known failure, ${subject}`, ...detail.split('\n').slice(1)].join('\n')),
  ];
  const run = evidence.run && { ...evidence.run, output: output.filter(Boolean).join('\n\n') };
  const report = { ...evidence.report, screenshots };
  const scrolling = terms.mayScroll ? [] : excusedScrolling(head, run?.output ?? '');
  return { run, report, notes: [...flaky.map(describeFlaky), ...scrolling, ...notesOn(evidence)] };
}
