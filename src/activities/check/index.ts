// `autoresearch check`: a run's set-up, gates and UI gate, on files that no agent was paid for.
import { type CheckResult, stateOf } from '../../domain/evidence/check.js';
import { redactText } from '../../domain/text/control-data.js';
import { clip } from '../../domain/text/text.js';
import type { CheckTerms } from '../../runs/check-places.js';
import { withLock } from '../../system/lock.js';
import { gatesNow } from '../evidence/head.js';
import { sandboxAdvice } from '../run/confine.js';
import { jobEnv, type RunContext } from '../run/context.js';
import { type CheckRequest, clearEarlier, closeCheck, openCheck } from './context.js';
import { againstBase, runGates, setUp, type Tell } from './gates.js';
import { prepareCheck } from './prepare.js';
import { checkUi } from './ui.js';

type Found = Pick<CheckResult, 'base' | 'setup' | 'gates' | 'ui' | 'notes'>;

async function takeSteps(context: RunContext, terms: CheckTerms, ownDir: string, tell: Tell): Promise<Found> {
  const { trees, base, notes } = await prepareCheck(context, terms, ownDir);
  const setup = await setUp(context, trees.commit, tell);
  if (setup && !setup.passed) return { base, setup, gates: [], ui: null, notes };
  const { gates } = await gatesNow(context, { commit: trees.commit, gates: terms.gates });
  const { outcomes, rewritten } = await runGates(context, trees.commit, gates, tell);
  if (rewritten.length > 0) notes.push(`The gates rewrite tracked files: ${clip(rewritten.join(', '), 300)}.`);
  const ui = await checkUi(context, terms, trees, tell);
  if (ui) tell({ kind: 'ui', ui: ui.report, step: ui.run });
  else if (terms.issueFlows.length + terms.agentFlows.length > 0)
    notes.push('The UI gate is off, so no flow was played.');
  const steps = await againstBase(context, trees, gates, outcomes, tell);
  return {
    base,
    setup,
    gates: [...steps, ...(ui?.run ? [ui.run] : [])],
    ui: ui?.report ?? null,
    notes: [...notes, ...(ui?.notes ?? [])],
  };
}

/** Says so where the sandbox, and not the tree, seems to be the cause. */
function adviceOn(context: RunContext, { withheld }: CheckTerms, { setup, gates, ui }: Found): string[] {
  const said = [setup?.output, ...gates.map(({ output }) => output), ui?.why].filter(Boolean).join('\n');
  const words = new Set(said.match(/\w+/g));
  const lacking = withheld.filter((name) => (/^\w+$/.test(name) ? words.has(name) : said.includes(name)));
  if (lacking.length > 0)
    return [
      `Agents are not given ${lacking.join(', ')}, so what needs that cannot be tried here. Do not work around it: the run checks your work itself once you answer.`,
    ];
  const advice = said && sandboxAdvice(context, said, jobEnv(context, context.folder.gates)).trim();
  return advice ? [advice] : [];
}

/** Checks of one folder share a checkout, so they take turns. */
export function runCheck(request: CheckRequest, onProgress: Tell, cancelled: AbortSignal): Promise<CheckResult> {
  const { place, terms } = request;
  const askedAt = Date.now();
  const check = async () => {
    await clearEarlier(place, askedAt);
    const { context, ownDir } = await openCheck(request, cancelled);
    const mask = <T extends object>(value: T) => redactText(value, context.redact);
    try {
      const found = await takeSteps(context, terms, ownDir, (progress) => onProgress(mask(progress)));
      const state = stateOf(found);
      const notes = [...found.notes, ...adviceOn(context, terms, found)];
      const pictures = found.ui?.screenshots.length ? context.folder.attachments : null;
      // `redactText` takes a field named `gates` for commands.
      return { ok: state === 'green', state, ...mask({ ...found, notes }), gates: mask(found.gates), pictures };
    } finally {
      await closeCheck(context, ownDir);
    }
  };
  let hasTold = false;
  return withLock(place.lock, check, Number.POSITIVE_INFINITY, ({ pid }) => {
    cancelled.throwIfAborted();
    if (!hasTold) onProgress({ kind: 'waiting', pid });
    hasTold = true;
  });
}
